package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.http.Inbound;
import dev.lull.source.http.Proof;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.Problem;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.Origin;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Amazon SNS's signature. Any AWS account can have messages signed, so the topic must be a
 * configured one, and nothing is fetched but from that topic's own host.
 */
final class SnsProof implements Proof {

  static final Key<List<String>> TOPIC_ARN =
      Key.of(
          "topic_arn",
          Kind.TEXT.map(SnsProof::checked).oneOrMore(),
          "The Amazon SNS topic, or topics, whose signed messages are admitted.");

  private static final Logger log = LoggerFactory.getLogger(SnsProof.class);

  // A looser region would admit s3-us-west-2, whose hosts anyone can rent.
  private static final Pattern ARN =
      Pattern.compile("arn:(aws|aws-cn|aws-us-gov):sns:([a-z]{2}(?:-[a-z]+)+-\\d+):\\d+:[\\w.-]+");
  private static final Pattern CERTIFICATE_PATH = Pattern.compile("/[\\w-]{1,200}\\.pem");
  private static final List<String> NOTIFICATION =
      List.of("Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type");
  private static final List<String> CONFIRMATION =
      List.of("Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type");
  private static final Map<String, String> ALGORITHMS =
      Map.of("1", "SHA1withRSA", "2", "SHA256withRSA");

  /** A retry keeps the message's time, and may come for an hour. */
  private static final Duration TOLERANCE = Duration.ofMinutes(65);

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_DOWNLOAD = 64 << 10;
  private static final int MAX_CERTIFICATES = 32;

  private final List<String> topics;
  private final Downloader downloader;
  private final Map<String, X509Certificate> certificates = new ConcurrentHashMap<>();

  /** Gets a URL without following a redirect. */
  @FunctionalInterface
  interface Downloader {

    /** Empty if the host says that there is no such thing. */
    Optional<byte[]> get(URI url) throws IOException;
  }

  SnsProof(List<String> topics, Downloader downloader) {
    this.topics = topics;
    this.downloader = downloader;
  }

  static Downloader overHttps(Section source) {
    HttpClient client = HttpClient.of(source::variable, TIMEOUT);
    return url -> {
      Response response = client.send(Request.get(url), MAX_DOWNLOAD);
      if (response.status() >= 500 || response.status() == 429) {
        throw new IOException(response.summary());
      }
      return response.isSuccess() ? Optional.of(response.body()) : Optional.empty();
    };
  }

  @Override
  public void check(Inbound request) {
    Json message = request.bodyOrNull();
    if (!topics.contains(message.at("TopicArn").asText())) {
      throw Problem.unauthorized(
          "TopicArn is missing, or is not this source's topic_arn; is raw message delivery off?");
    }
    String algorithm = ALGORITHMS.get(message.at("SignatureVersion").asText());
    try {
      Signing.requireRecent(message.at("Timestamp").asText(), TOLERANCE);
      byte[] signature = Base64.getDecoder().decode(message.at("Signature").asText());
      List<byte[]> text = List.of(signedText(message).getBytes(UTF_8));
      if (algorithm != null && PublicKeyProof.verifies(algorithm, key(message), text, signature)) {
        return;
      }
    } catch (IllegalArgumentException | InvalidInputException malformed) {
      // A malformed message is refused below, like one with a wrong signature.
    }
    throw Problem.unauthorized("Signature does not match the message");
  }

  @Override
  public void followUp(Inbound request) {
    confirm(request.bodyOrNull());
  }

  /** Only a subscription is confirmed: the link in an UnsubscribeConfirmation would renew it. */
  void confirm(Json message) {
    if (message.at("Type").asText().equals("SubscriptionConfirmation")) {
      if (download(onTopicHost(message, "SubscribeURL")).isEmpty()) {
        throw new Problem(400, "SNS did not accept the confirmation; ask for a new one");
      }
      log.info("Confirmed the subscription to {}", message.at("TopicArn").asText());
    }
  }

  @Override
  public boolean blocks() {
    return true;
  }

  @Override
  public boolean isInBody() {
    return true;
  }

  private static String signedText(Json message) {
    StringBuilder text = new StringBuilder();
    for (String name :
        message.at("Type").asText().equals("Notification") ? NOTIFICATION : CONFIRMATION) {
      Json value = message.at(name);
      // A line break would let one field pass for several in the signed text.
      if (!name.equals("Message") && value.asText().contains("\n")) {
        throw new InvalidInputException(name + " has a line break");
      }
      if (!value.isNull()) {
        text.append(name).append('\n').append(value.asText()).append('\n');
      }
    }
    return text.toString();
  }

  private PublicKey key(Json message) {
    URI url = onTopicHost(message, "SigningCertURL");
    if (url.getRawQuery() != null || !CERTIFICATE_PATH.matcher(url.getRawPath()).matches()) {
      throw Problem.unauthorized("SigningCertURL does not name a certificate");
    }
    try {
      X509Certificate certificate = certificates.get(url.toString());
      if (certificate == null) {
        byte[] pem = download(url).orElseThrow(CertificateException::new);
        certificate =
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(pem));
        if (certificates.size() >= MAX_CERTIFICATES) {
          certificates.clear();
        }
        certificates.put(url.toString(), certificate);
      }
      certificate.checkValidity();
      return certificate.getPublicKey();
    } catch (CertificateException e) {
      throw Problem.unauthorized("there is no valid certificate at SigningCertURL");
    }
  }

  private Optional<byte[]> download(URI url) {
    try {
      return downloader.get(url);
    } catch (IOException e) {
      throw new Problem(503, url.getHost() + " cannot be reached: " + e.getMessage());
    }
  }

  private static URI onTopicHost(Json message, String field) {
    String[] arn = message.at("TopicArn").asText().split(":", -1);
    String start =
        "https://sns.%s.amazonaws.com%s/".formatted(arn[3], arn[1].equals("aws-cn") ? ".cn" : "");
    String url = message.at(field).asText();
    if (!url.startsWith(start)) {
      throw Problem.unauthorized(field + " does not start with " + start);
    }
    return Origin.parse(url);
  }

  private static String checked(String arn) {
    if (!ARN.matcher(arn).matches()) {
      throw new InvalidInputException(
          "expected an ARN such as arn:aws:sns:us-east-1:123456789012:orders");
    }
    return arn;
  }
}
