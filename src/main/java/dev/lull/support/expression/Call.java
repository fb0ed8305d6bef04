package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a method, with its arguments evaluated. */
record Call(String name, List<?> arguments, Evaluation evaluation) {

  <T extends @Nullable Object> List<?> listOf(Iterable<T> elements) {
    BoundedList list = new BoundedList();
    elements.forEach(element -> list.append(element, budget()));
    return list;
  }

  String text(int index) {
    Object value = arguments.get(index);
    if (value == null) {
      throw new InvalidInputException("an argument of " + name + "() is null");
    }
    budget().scan(Values.size(value));
    return Values.text(value);
  }

  int whole(int index) {
    return Values.whole(arguments.get(index));
  }

  int wholeOr(int index, int absent) {
    return index < arguments.size() ? whole(index) : absent;
  }

  Budget budget() {
    return evaluation.budget;
  }

  InvalidInputException notOf(Object self) {
    return new InvalidInputException(Values.kind(self) + " has no method " + name + "()");
  }
}
