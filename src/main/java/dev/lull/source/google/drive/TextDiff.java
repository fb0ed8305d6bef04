package dev.lull.source.google.drive;

import com.github.difflib.algorithm.Change;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.algorithm.myers.MyersDiff;
import com.github.difflib.patch.DeltaType;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two texts paragraph by paragraph. */
record TextDiff(int maxSections, int maxSectionChars) {

  /** Myers' algorithm takes time and memory by the square of the number of edits. */
  private static final int MAX_EDITS = 2000;

  /** The diff, or JSON's null if the texts have the same paragraphs. */
  Json between(String oldText, String newText) {
    List<String> before = paragraphs(oldText);
    List<String> after = paragraphs(newText);
    int sections = 0;
    long added = 0;
    long removed = 0;
    List<Json> shown = new ArrayList<>();
    for (Change change : changes(before, after)) {
      List<String> gone = before.subList(change.startOriginal, change.endOriginal);
      List<String> come = after.subList(change.startRevised, change.endRevised);
      int count = Math.max(gone.size(), come.size());
      for (int i = 0; i < count && shown.size() < maxSections; i++) {
        shown.add(Json.object("before", excerpt(gone, i), "after", excerpt(come, i)));
      }
      sections += count;
      added += length(come);
      removed += length(gone);
    }
    return sections == 0
        ? Json.NULL
        : Json.object(
            "totalChangedSections", sections,
            "changes", shown,
            "addedCharCount", added,
            "removedCharCount", removed);
  }

  private static List<String> paragraphs(String text) {
    List<String> paragraphs = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    Stream.concat(text.lines(), Stream.of(""))
        .forEach(
            line -> {
              if (!line.isBlank()) {
                lines.add(line.stripTrailing());
              } else if (!lines.isEmpty()) {
                paragraphs.add(String.join("\n", lines).strip());
                lines.clear();
              }
            });
    return paragraphs;
  }

  /**
   * The changes in the order of the text. A removal and the insertion in its place are one change.
   */
  private static List<Change> changes(List<String> before, List<String> after) {
    List<Change> backwards;
    try {
      backwards = new MyersDiff<String>().computeDiff(before, after, new EditLimit());
    } catch (EditLimit.Exceeded e) {
      return List.of(allBetweenCommonEnds(before, after));
    }
    List<Change> changes = new ArrayList<>(backwards);
    Collections.reverse(changes);
    return changes;
  }

  private static Change allBetweenCommonEnds(List<String> before, List<String> after) {
    int shorter = Math.min(before.size(), after.size());
    int head = 0;
    while (head < shorter && before.get(head).equals(after.get(head))) {
      head++;
    }
    int tail = 0;
    while (head + tail < shorter
        && before.get(before.size() - 1 - tail).equals(after.get(after.size() - 1 - tail))) {
      tail++;
    }
    return new Change(DeltaType.CHANGE, head, before.size() - tail, head, after.size() - tail);
  }

  private @Nullable String excerpt(List<String> paragraphs, int index) {
    if (index >= paragraphs.size()) {
      return null;
    }
    String text = paragraphs.get(index);
    return characters(text) <= maxSectionChars
        ? text
        : text.substring(0, text.offsetByCodePoints(0, maxSectionChars)) + " (truncated)";
  }

  /** The total length, including two line breaks between paragraphs. */
  private static long length(List<String> paragraphs) {
    return Math.max(0, paragraphs.stream().mapToLong(text -> characters(text) + 2).sum() - 2);
  }

  private static long characters(String text) {
    return text.codePointCount(0, text.length());
  }

  private static final class EditLimit implements DiffAlgorithmListener {

    private static final class Exceeded extends RuntimeException {}

    @Override
    public void diffStart() {}

    @Override
    public void diffStep(int edits, int most) {
      if (edits > MAX_EDITS) {
        throw new Exceeded();
      }
    }

    @Override
    public void diffEnd() {}
  }
}
