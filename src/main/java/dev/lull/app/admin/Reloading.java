package dev.lull.app.admin;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;

/** Applies the configuration file again, with the secrets that it names. */
public interface Reloading {

  /**
   * What a reload did, in names such as {@code sources.github}.
   *
   * @param needsRestart the sections that have changed, but that only a restart applies
   */
  record Reloaded(
      List<String> added, List<String> changed, List<String> removed, List<String> needsRestart) {

    /** Describes the reload in a sentence or two. */
    @JsonProperty
    public String message() {
      List<String> parts = new ArrayList<>();
      describe(parts, "added", added);
      describe(parts, "changed", changed);
      describe(parts, "removed", removed);
      return "Reloaded: %s.%s"
          .formatted(
              parts.isEmpty() ? "no source or sink changed" : String.join("; ", parts),
              needsRestart.isEmpty()
                  ? ""
                  : " The change of " + String.join(" and ", needsRestart) + " needs a restart.");
    }

    private static void describe(List<String> parts, String verb, List<String> names) {
      if (!names.isEmpty()) {
        parts.add(verb + " " + String.join(", ", names));
      }
    }
  }

  /** Throws, and changes nothing, if the file is invalid. {@code by} is for the audit trail. */
  Reloaded reload(String by);
}
