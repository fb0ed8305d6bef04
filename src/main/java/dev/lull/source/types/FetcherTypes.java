package dev.lull.source.types;

import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.source.Screen;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.mock.Mock;
import java.util.Optional;
import java.util.Set;

/** The types of source that can fetch. */
final class FetcherTypes {

  private FetcherTypes() {}

  static Set<String> names() {
    return Set.of("mock");
  }

  /** Empty if this source does not fetch, and so only takes requests. */
  static Optional<FetchingSource> read(
      String type, Section section, SourceRules rules, Screen screen) {
    return type.equals("mock") ? Optional.of(new Mock(section, rules, screen)) : Optional.empty();
  }
}
