package dev.lull.expression;

import org.jspecify.annotations.Nullable;

/** A part of a compiled expression. */
@FunctionalInterface
interface Node {

  @Nullable Object evaluate(Evaluation evaluation);

  /** A part whose value is known when the expression is read. */
  record Constant(@Nullable Object value) implements Node {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      return value;
    }
  }
}
