package dev.lull.support.config;

import java.util.List;
import java.util.stream.Stream;

/** The keys that a section may have. If two have the same name, the later one counts. */
public record Keys(List<Key<?>> all) {

  public static final Keys NONE = of();

  public static Keys of(Key<?>... keys) {
    return new Keys(List.of(keys));
  }

  public Keys and(Key<?>... more) {
    return and(of(more));
  }

  public Keys and(Keys more) {
    return new Keys(Stream.concat(all.stream(), more.all.stream()).toList());
  }
}
