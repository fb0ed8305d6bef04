package dev.lull.support.expression;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.StringLiteral;

/** A projection or a selection, over a list's elements or an object's members. */
final class Comprehension {

  /** What a loop pays for each element, and for each part of its body. */
  private static final int STEPS_PER_ELEMENT = 8;

  private static final int STEPS_PER_PART = 2;

  private final ExpressionNode target;
  private final ExpressionNode body;
  private final List<String> texts = new ArrayList<>();
  private int steps = STEPS_PER_ELEMENT;
  private boolean namesKey;

  Comprehension(ExpressionNode target, ExpressionNode body, SpelNode written) {
    this.target = target;
    this.body = body;
    survey(written, true);
  }

  /** {@code ![body]}. */
  @Nullable Object project(Evaluation evaluation) {
    Object container = target.evaluate(evaluation);
    if (container == null) {
      return null;
    }
    BoundedList results = new BoundedList();
    for (Object element : elements(container, texts)) {
      results.append(Values.plain(visit(element, evaluation)), evaluation.budget);
    }
    return results;
  }

  /**
   * Of the elements for which the body is true: all ({@code ?}), the first ({@code ^}) or the last
   * ({@code $}).
   */
  @Nullable Object select(char which, Evaluation evaluation) {
    Object container = target.evaluate(evaluation);
    if (container == null) {
      return null;
    }
    if (namesKey && container instanceof List<?> list) {
      requireKeys(list, evaluation.budget);
    }
    BoundedList all = new BoundedList();
    Object one = null;
    for (Object element : elements(container, texts)) {
      if (Values.isTrue(visit(element, evaluation))) {
        one = element instanceof Member member ? member.asObject() : element;
        if (which == '^') {
          break;
        }
        if (which == '?') {
          all.append(one, evaluation.budget);
        }
      }
    }
    if (which == '?') {
      return container instanceof Map ? merged(all) : all;
    }
    return Values.of(one);
  }

  /**
   * A list's elements, or an object's members. A name that matches in any case, as a header's does,
   * is spelt as in {@code texts}, so that comparing it with one of them matches in any case too.
   */
  static Iterable<?> elements(Object container, List<String> texts) {
    if (container instanceof List<?> list) {
      return list;
    }
    if (!(container instanceof Map<?, ?> members)) {
      throw Values.expected("a list or an object", container);
    }
    boolean anyCase =
        members instanceof SortedMap<?, ?> sorted
            && String.CASE_INSENSITIVE_ORDER.equals(sorted.comparator());
    return (Iterable<Member>)
        () ->
            members.entrySet().stream()
                .map(
                    entry ->
                        new Member(
                            spelt(String.valueOf(entry.getKey()), anyCase ? texts : List.of()),
                            entry.getValue()))
                .iterator();
  }

  private static String spelt(String name, List<String> spellings) {
    return spellings.isEmpty()
        ? name
        : spellings.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  /**
   * Fails if no element has a key. Otherwise {@code ?[key != 'email']} would keep all of a list of
   * records, emails included.
   */
  private static void requireKeys(List<?> list, Budget budget) {
    for (Object element : list) {
      budget.scan(Values.ELEMENT_SIZE + Values.size(element));
      if (Values.of(element) instanceof Map<?, ?> members && members.containsKey("key")) {
        return;
      }
    }
    if (!list.isEmpty()) {
      throw new InvalidInputException(
          "it selects by key, but this is a list whose elements have none; for the members of each, write ![#this.?[...]]");
    }
  }

  private @Nullable Object visit(@Nullable Object element, Evaluation evaluation) {
    evaluation.budget.spend(steps);
    evaluation.budget.scan(Values.size(element));
    Object outer = evaluation.element;
    evaluation.element = Values.of(element);
    Object result = body.evaluate(evaluation);
    evaluation.element = outer;
    return result;
  }

  /** {@code atElement} says whether a name here would be a field of this loop's element. */
  private void survey(SpelNode node, boolean atElement) {
    steps += STEPS_PER_PART;
    namesKey |=
        atElement
            && node instanceof PropertyOrFieldReference field
            && field.getName().equals("key");
    if (node instanceof StringLiteral literal) {
      texts.add(String.valueOf(literal.getLiteralValue().getValue()));
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      boolean inner = node instanceof Selection || node instanceof Projection;
      boolean laterField =
          node instanceof CompoundExpression
              && i > 0
              && node.getChild(i) instanceof PropertyOrFieldReference;
      survey(node.getChild(i), atElement && !inner && !laterField);
    }
  }

  /** Joins objects that have no name in common into one. */
  private static @Nullable Object merged(List<?> objects) {
    Pieces text = new Pieces().add("{");
    String before = "";
    for (Object object : objects) {
      String one = Values.json(object).toString();
      text.add(before).add(one, 1, one.length() - 1);
      before = ",";
    }
    text.add("}");
    return Values.of(Json.trusted(text.toString()));
  }

  /** An object's member as a loop sees it. Any other name would be null for every member. */
  private static final class Member extends AbstractMap<String, @Nullable Object> {
    private final String key;
    private final @Nullable Object value;

    Member(String key, @Nullable Object value) {
      this.key = key;
      this.value = value;
    }

    Object asObject() {
      return Collections.<String, @Nullable Object>singletonMap(key, value);
    }

    @Override
    public @Nullable Object get(Object name) {
      return switch (String.valueOf(name)) {
        case "key" -> key;
        case "value" -> value;
        default ->
            throw new InvalidInputException(
                "it loops over an object, whose members have only \"key\" and \"value\"");
      };
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
      Map<String, @Nullable Object> both = new LinkedHashMap<>(4);
      both.put("key", key);
      both.put("value", value);
      return both.entrySet();
    }
  }
}
