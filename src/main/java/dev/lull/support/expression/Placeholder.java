package dev.lull.support.expression;

import org.jspecify.annotations.Nullable;

/** A part of a template that is filled in. */
interface Placeholder {

  /** Its value with its type, as when it is the whole template. */
  @Nullable Object value(Expression.Scope scope);

  boolean uses(String name);

  /** {@code #{EXPRESSION}}. */
  record Computed(Expression expression) implements Placeholder {
    @Override
    public @Nullable Object value(Expression.Scope scope) {
      return expression.value(scope);
    }

    @Override
    public boolean uses(String name) {
      return expression.uses(name);
    }
  }
}
