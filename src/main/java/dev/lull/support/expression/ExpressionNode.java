package dev.lull.support.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a compiled expression. */
@FunctionalInterface
interface ExpressionNode {

  @Nullable Object evaluate(Evaluation evaluation);

  /** Whether its value is there already: a constant, or a path into the scope, which keeps it. */
  default boolean makesNothing() {
    return false;
  }

  /** The same node, which also pays steps for any text that it makes. */
  default ExpressionNode metered() {
    if (makesNothing()) {
      return this;
    }
    return evaluation -> {
      Object value = evaluate(evaluation);
      evaluation.budget.scan(value instanceof String text ? text.length() : 0);
      return value;
    };
  }

  static boolean areConstant(List<ExpressionNode> nodes) {
    return nodes.stream().allMatch(Constant.class::isInstance);
  }

  /** A part whose value is known when the expression is read. */
  record Constant(@Nullable Object value) implements ExpressionNode {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      return value;
    }

    @Override
    public boolean makesNothing() {
      return true;
    }
  }
}
