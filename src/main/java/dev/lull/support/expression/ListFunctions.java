package dev.lull.support.expression;

import dev.lull.support.json.Canonical;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The functions that reduce or rearrange a list. All of them leave out null elements. */
final class ListFunctions {

  private ListFunctions() {}

  static Number sum(Object list, Budget budget) {
    return total(elements(list, budget), budget);
  }

  static @Nullable Number mean(Object list, Budget budget) {
    List<Object> numbers = elements(list, budget);
    return numbers.isEmpty()
        ? null
        : Arithmetic.apply("/", total(numbers, budget), BigDecimal.valueOf(numbers.size()), budget);
  }

  static @Nullable Object min(Object list, Budget budget) {
    return elements(list, budget).stream().min(order(budget)).orElse(null);
  }

  static @Nullable Object max(Object list, Budget budget) {
    return elements(list, budget).stream().max(order(budget)).orElse(null);
  }

  static List<Object> sort(Object list, Budget budget) {
    List<Object> sorted = elements(list, budget);
    sorted.sort(order(budget));
    return sorted;
  }

  /** Keeps the first of the elements that are equal as JSON. */
  static List<Object> distinct(Object list, Budget budget) {
    Map<String, Object> first = new LinkedHashMap<>();
    for (Object element : elements(list, budget)) {
      budget.spend(Values.size(element));
      first.putIfAbsent(Canonical.of(Values.json(element)), element);
    }
    return new ArrayList<>(first.values());
  }

  private static Number total(List<Object> numbers, Budget budget) {
    Number total = 0L;
    for (Object number : numbers) {
      total = Arithmetic.apply("+", total, number, budget);
    }
    return total;
  }

  private static Comparator<Object> order(Budget budget) {
    return (left, right) -> {
      budget.spend(1);
      return Values.order(left, right, budget);
    };
  }

  /** The elements are all held at once, so the limit on a result's size applies to them. */
  private static List<Object> elements(Object list, Budget budget) {
    List<Object> elements = new ArrayList<>();
    for (Object element : Values.list(list)) {
      budget.spend(1);
      Object value = Values.plain(Values.of(element));
      if (value != null) {
        elements.add(value);
        budget.checkSize((long) elements.size() * Values.ELEMENT_SIZE);
      }
    }
    return elements;
  }
}
