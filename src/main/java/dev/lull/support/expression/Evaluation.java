package dev.lull.support.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one evaluation. */
final class Evaluation {

  final Expression.Scope scope;
  final Budget budget = new Budget();

  /** The element that a selection or projection has come to. */
  @Nullable Object element;

  boolean missedField;

  private final List<String> names;
  private final @Nullable Object[] values;

  Evaluation(Expression.Scope scope, List<String> names) {
    this.scope = scope;
    this.names = names;
    this.values = new Object[names.size()];
  }

  /** The value of one of the expression's names. It is kept, with whatever it has indexed. */
  @Nullable Object name(int index) {
    if (values[index] == null) {
      values[index] = Values.of(scope.get(names.get(index)));
      budget.allowFor(Values.size(values[index]));
    }
    return values[index];
  }
}
