package dev.lull.support.kafka;

import dev.lull.support.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** What went wrong with a cluster and what to do about it, in words that hold no secret. */
public record KafkaFailure(String why, String advice) {

  private static final int LONGEST_MESSAGE = 400;

  public static KafkaFailure of(Throwable thrown, KafkaConnection connection) {
    List<Throwable> causes = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).toList();
    Throwable root = causes.get(causes.size() - 1);
    String said =
        Text.brief(
            root instanceof IOException || root.getMessage() == null
                ? root.toString()
                : root.getMessage(),
            LONGEST_MESSAGE);
    if (has(causes, SslAuthenticationException.class)) {
      return new KafkaFailure(
          "TLS with " + connection + " failed: " + said,
          "check ssl.truststore.location in properties, and that the certificate names the broker");
    }
    if (has(causes, AuthenticationException.class)) {
      return new KafkaFailure(
          connection + " refused the login: " + said,
          "check sasl.mechanism and sasl.jaas.config in properties");
    }
    if (has(causes, AuthorizationException.class)) {
      return new KafkaFailure(
          connection + " refused access: " + said, "grant Lull's user that access in the ACLs");
    }
    if (has(causes, UnknownTopicOrPartitionException.class)) {
      return new KafkaFailure(
          "a topic is missing on " + connection + ": " + said, "create it, or correct its name");
    }
    if (has(causes, TimeoutException.class)) {
      return new KafkaFailure(
          connection + " did not answer in time: " + said,
          "check that the brokers run, that their advertised.listeners can be reached from here,"
              + " and security.protocol in properties");
    }
    return new KafkaFailure(
        "the client of " + connection + " failed: " + said, "check brokers and properties");
  }

  @Override
  public String toString() {
    return why + "; " + advice;
  }

  private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
    return causes.stream().anyMatch(type::isInstance);
  }
}
