package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.Credential;
import dev.lull.http.Hmac;
import java.util.List;
import java.util.Optional;

/** Grafana's alert notifications, which are Alertmanager's and may be signed. */
final class Grafana extends Alertmanager {

  Grafana() {
    super("grafana");
  }

  @Override
  public Optional<Credential> credential(Section section) {
    String header =
        section.find("signature_header").map(Setting::text).orElse("X-Grafana-Alerting-Signature");
    Optional<String> timeHeader = section.find("timestamp_header").map(Setting::text);
    Optional<Hmac> secret = Signatures.sha256(section, Hmac.Encoding.HEX);
    return Signatures.orToken(
        section,
        secret.map(
            hmac ->
                (exchange, body) -> {
                  String signed =
                      timeHeader
                          .map(name -> Signatures.recent(Signatures.require(exchange, name)) + ":")
                          .orElse("");
                  hmac.verify(header, List.of(Signatures.require(exchange, header)), signed, body);
                }));
  }
}
