package dev.lull.source.stage;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.text.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which sources feed which stages. */
public final class StageGraph {

  private static final Key<String> TYPE = Key.of("type", Kind.TEXT, "");

  private final Map<String, Setting> entries;
  private final Map<String, Stage> stages = new LinkedHashMap<>();

  public StageGraph(Map<String, Setting> entries) {
    this.entries = entries;
    entries.forEach(
        (name, entry) -> {
          Section section = entry.section();
          if (section.find(TYPE).orElse(name).strip().equalsIgnoreCase(Stage.TYPE)) {
            stages.put(name, new Stage(name, section));
          }
        });
  }

  /** Refuses a stage that takes from a source which does not exist, or in the end from itself. */
  public void checkAll() {
    withSourcesOf(stages.keySet());
  }

  Optional<Stage> stage(String name) {
    return Optional.ofNullable(stages.get(name));
  }

  /** The source itself or, for a stage, the first source that feeds it and is no stage. */
  String firstSourceOf(String name) {
    Stage stage = stages.get(name);
    return stage == null ? name : firstSourceOf(stage.from.get(0));
  }

  /** A source, and every stage that takes from it, directly or through others. */
  Set<String> withStagesOf(String source) {
    Set<String> found = new LinkedHashSet<>(List.of(source));
    for (String name : withSourcesOf(stages.keySet())) {
      stage(name)
          .filter(stage -> stage.from.stream().anyMatch(found::contains))
          .ifPresent(stage -> found.add(name));
    }
    return found;
  }

  /** These sources and all that feed them, each after those that it takes from. */
  Set<String> withSourcesOf(Collection<String> names) {
    Set<String> ordered = new LinkedHashSet<>();
    names.forEach(name -> visit(name, new ArrayList<>(), ordered));
    return ordered;
  }

  private void visit(String name, List<String> path, Set<String> ordered) {
    if (ordered.contains(name)) {
      return;
    }
    path.add(name);
    for (String source : stage(name).map(stage -> stage.from).orElse(List.of())) {
      Section section = requireNonNull(entries.get(name)).section();
      if (!entries.containsKey(source)) {
        throw section.error(
            Stage.FROM,
            "there is no source \"" + source + "\"" + Spelling.suggest(source, entries.keySet()));
      }
      if (path.contains(source)) {
        String cycle = String.join(" from ", path.subList(path.indexOf(source), path.size()));
        throw section.error(Stage.FROM, "makes a cycle: " + cycle + " from " + source);
      }
      visit(source, path, ordered);
    }
    path.remove(name);
    ordered.add(name);
  }
}
