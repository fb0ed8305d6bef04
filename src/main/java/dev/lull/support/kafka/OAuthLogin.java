package dev.lull.support.kafka;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.ClientJwtValidator;

/** Supplies what Kafka's client needs for an OAuth login besides the user's properties. */
final class OAuthLogin {

  /**
   * Kafka opens only the URLs and files that a system property lists, to guard programs that take
   * client settings from strangers. Lull's come from its operator, so what they name is listed,
   * unless the operator has set that property too.
   */
  private record AllowList(String property, boolean isOperators, List<String> settings) {

    AllowList(String property, String... settings) {
      this(property, System.getProperty(property) != null, List.of(settings));
    }

    void allow(String resource) {
      String listed = System.getProperty(property, "");
      if (!isOperators && !List.of(listed.split(",", -1)).contains(resource)) {
        System.setProperty(property, listed.isEmpty() ? resource : listed + "," + resource);
      }
    }
  }

  private static final List<AllowList> ALLOW_LISTS =
      List.of(
          new AllowList(
              "org.apache.kafka.sasl.oauthbearer.allowed.urls",
              SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL),
          new AllowList(
              "org.apache.kafka.sasl.oauthbearer.allowed.files",
              SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
              SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
              SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE));

  private OAuthLogin() {}

  /** Completes a client's settings if they name a token endpoint. */
  static synchronized void prepare(Map<String, Object> settings) {
    if (!settings.containsKey(SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL)) {
      return;
    }
    // The default validator loads jose4j, which only a broker needs, to check signatures.
    settings.putIfAbsent(
        SaslConfigs.SASL_OAUTHBEARER_JWT_VALIDATOR_CLASS, ClientJwtValidator.class.getName());
    for (AllowList list : ALLOW_LISTS) {
      list.settings.stream()
          .filter(settings::containsKey)
          .forEach(name -> list.allow(String.valueOf(settings.get(name)).strip()));
    }
  }
}
