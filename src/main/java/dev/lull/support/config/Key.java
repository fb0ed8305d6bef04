package dev.lull.support.config;

import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a setting, from which both its reader and {@code lull schema} work.
 *
 * @param description a sentence or two for an editor to show
 * @param fallback the default, written as it would be in the file
 * @param isRequired whether an editor should complain where the key is left out
 */
public record Key<T>(
    String name, Kind<T> kind, String description, @Nullable String fallback, boolean isRequired) {

  public static <T> Key<T> of(String name, Kind<T> kind, String description) {
    return new Key<>(name, kind, description, null, false);
  }

  /** This key with a default, written as it would be in the file, such as {@code 15s}. */
  public Key<T> orElse(String written) {
    return new Key<>(name, kind, description, written, false);
  }

  /** A copy of this key that the schema marks as required. */
  public Key<T> required() {
    return new Key<>(name, kind, description, null, true);
  }

  @Override
  public String toString() {
    return name;
  }
}
