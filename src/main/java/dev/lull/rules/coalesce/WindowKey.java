package dev.lull.rules.coalesce;

import java.util.UUID;

/** One key of one rule. It has at most one open window. */
public record WindowKey(UUID id, String source, String rule, String key) {

  public static WindowKey of(String source, String rule, String key) {
    return new WindowKey(Rule.keyId(source, rule, key), source, rule, key);
  }
}
