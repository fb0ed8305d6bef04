package dev.lull.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a compiled expression. */
@FunctionalInterface
interface Node {

  @Nullable Object evaluate(Evaluation evaluation);

  static boolean areConstant(List<Node> nodes) {
    return nodes.stream().allMatch(Constant.class::isInstance);
  }

  /** A part whose value is known when the expression is read. */
  record Constant(@Nullable Object value) implements Node {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      return value;
    }
  }
}
