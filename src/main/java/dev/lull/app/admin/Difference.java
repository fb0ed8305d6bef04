package dev.lull.app.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.lull.engine.cluster.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A source or sink that the live nodes do not all run with the same settings.
 *
 * @param part such as {@code sources.github}
 */
record Difference(String part, List<Version> versions) {

  /**
   * The nodes that have the same settings. The fingerprint is null for nodes that lack the part.
   */
  record Version(@Nullable String fingerprint, List<UUID> nodes) {}

  static List<Difference> among(List<Node.Member> nodes) {
    // Every configuration has a source, so a node with no parts is one that is just starting.
    List<Node.Member> running = nodes.stream().filter(node -> !node.parts().isEmpty()).toList();
    return running.stream()
        .flatMap(node -> node.parts().keySet().stream())
        .distinct()
        .sorted()
        .map(part -> new Difference(part, versions(part, running)))
        .filter(difference -> difference.versions.size() > 1)
        .toList();
  }

  private static List<Version> versions(String part, List<Node.Member> nodes) {
    return nodes.stream()
        .collect(
            groupingBy(
                node -> Optional.ofNullable(node.parts().get(part)),
                LinkedHashMap::new,
                mapping(Node.Member::id, toList())))
        .entrySet()
        .stream()
        .map(alike -> new Version(alike.getKey().orElse(null), alike.getValue()))
        .toList();
  }
}
