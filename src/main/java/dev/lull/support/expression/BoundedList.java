package dev.lull.support.expression;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A list that an expression makes, which is refused as soon as it grows too large. Objects and
 * lists in it are kept as JSON text, since as maps they would take ten times what they count for.
 */
final class BoundedList extends AbstractList<@Nullable Object> {

  private final List<@Nullable Object> elements = new ArrayList<>();
  private long characters;

  void append(@Nullable Object element, Budget budget) {
    Object kept =
        element instanceof Map || element instanceof List
            ? Values.json(element).detached()
            : element;
    long added = Values.ELEMENT_SIZE + Values.size(kept);
    characters += added;
    budget.checkSize(characters);
    budget.scan(added);

    elements.add(kept);
  }

  /** See {@link Values#size}. */
  long characters() {
    return characters;
  }

  @Override
  public @Nullable Object get(int index) {
    return Values.of(elements.get(index));
  }

  @Override
  public @Nullable Object remove(int index) {
    return Values.of(elements.remove(index));
  }

  @Override
  public int size() {
    return elements.size();
  }
}
