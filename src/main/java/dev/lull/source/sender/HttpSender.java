package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.Credential;
import dev.lull.http.Hmac;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Any sender: in Lull's own format, or in one that {@code map} describes. */
final class HttpSender implements Sender {

  private final boolean foreign;

  HttpSender(Section section) {
    Set<String> mapped = section.find("map").map(map -> map.entries().keySet()).orElse(Set.of());
    this.foreign = mapped.contains("event_type") || mapped.contains("split");
  }

  @Override
  public Optional<Credential> credential(Section section) {
    return Signatures.orToken(section, section.find("hmac").map(hmac -> hmac(hmac.section())));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    if (!foreign) {
      request.forEachInLullFormat(events);
    } else if (request.bytes().length == 0) {
      // The headers or the query may say it all.
      events.accept(new Draft(Json.EMPTY_OBJECT));
    } else {
      request.values().forEach(value -> events.accept(new Draft(value)));
    }
  }

  private static Credential hmac(Section section) {
    String hash =
        section
            .find("algorithm")
            .map(name -> name.oneOf(List.of("sha1", "sha256", "sha384", "sha512")))
            .orElse("sha256");
    Hmac.Encoding encoding =
        section
            .find("encoding")
            .map(name -> name.oneOf(Hmac.Encoding.class))
            .orElse(Hmac.Encoding.HEX);
    String prefix = section.find("prefix").map(Setting::text).orElse("");
    Credential credential =
        Signatures.ofBody(
            Hmac.of(hash, encoding, section.require("secret")),
            prefix,
            section.require("header").text());
    section.rejectUnknownKeys();
    return credential;
  }
}
