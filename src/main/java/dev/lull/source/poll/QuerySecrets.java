package dev.lull.source.poll;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.text.Secrets;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/**
 * Hides the credentials of a URL's query in links to next pages. Servers repeat them there, and
 * Lull stores those links.
 */
final class QuerySecrets {

  private final Map<String, String> placeholders = new HashMap<>();

  QuerySecrets(URI configured) {
    for (String field : requireNonNullElse(configured.getRawQuery(), "").split("&", -1)) {
      String[] parts = field.split("=", 2);
      if (parts.length == 2 && !parts[1].isEmpty() && Secrets.isCredentialName(parts[0])) {
        placeholders.put(field, parts[0] + "=~secret~");
      }
    }
  }

  String hide(String link) {
    String hidden = link;
    for (Map.Entry<String, String> secret : placeholders.entrySet()) {
      hidden = hidden.replace(secret.getKey(), secret.getValue());
    }
    return hidden;
  }

  String restore(String hidden) {
    String link = hidden;
    for (Map.Entry<String, String> secret : placeholders.entrySet()) {
      link = link.replace(secret.getValue(), secret.getKey());
    }
    return link;
  }
}
