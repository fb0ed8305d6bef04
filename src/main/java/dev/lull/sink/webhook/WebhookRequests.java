package dev.lull.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.event.Envelope;
import dev.lull.expression.Template;
import dev.lull.http.Hmac;
import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/** Builds a webhook sink's requests from its {@code url, headers, payload} and {@code secret}. */
final class WebhookRequests {

  private static final Pattern OWN_HEADERS =
      Pattern.compile("(?i)content-length|transfer-encoding|webhook-(id|timestamp|signature)");

  private final URI url;
  private final HttpHost host;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Function<Json, String> payload;
  private final @Nullable Hmac signer;

  WebhookRequests(Section section) {
    Setting written = section.require("url");
    this.url = withoutPlaceholders(written).as(WebhookRequests::parse);
    try {
      this.host =
          HttpHost.create(url.getScheme() + "://" + url.getRawAuthority().replaceFirst(".*@", ""));
    } catch (URISyntaxException e) {
      throw written.error("the host or the port is not valid");
    }
    headers.put("Content-Type", "application/json");
    headers.put("User-Agent", "Lull");
    if (url.getAuthority().contains("@")) {
      String login = url.getAuthority().replaceFirst("@[^@]*$", "");
      headers.put(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    section.find("headers").ifPresent(map -> map.entries().forEach(this::addHeader));
    this.payload = section.find("payload").map(this::body).orElse(Json::toString);
    this.signer = section.find("secret").map(Hmac::standardWebhooks).orElse(null);
  }

  /** Scheme, host and port. The rest of a URL is often a secret. */
  HttpHost host() {
    return host;
  }

  HttpPost post(Envelope envelope) {
    byte[] body = payload.apply(envelope.toJson()).getBytes(UTF_8);
    // With the release time in it, the id is not used again even if a restore rewinds the ids.
    String id =
        "msg_"
            + Long.toString(ChronoUnit.MILLIS.between(Instant.EPOCH, envelope.createdAt()), 36)
            + "_"
            + envelope.id();
    String timestamp = String.valueOf(Instant.now().getEpochSecond());
    HttpPost post = new HttpPost(url);
    post.setAuthority(new URIAuthority(host));
    headers.forEach(post::addHeader);
    post.addHeader("webhook-id", id);
    post.addHeader("webhook-timestamp", timestamp);
    if (signer != null) {
      post.addHeader(
          "webhook-signature",
          "v1," + String.join(" v1,", signer.sign(id + "." + timestamp + ".", body)));
    }
    post.setEntity(new ByteArrayEntity(body, null));
    return post;
  }

  private void addHeader(String name, Setting value) {
    if (!name.matches("[\\w!#$%&'*+.^`|~-]+") || OWN_HEADERS.matcher(name).matches()) {
      throw value.error("is not a header that can be set");
    }
    if (!value.text().strip().matches("[ -~]*")) {
      throw value.error("a header's value must be one line of ASCII");
    }
    headers.put(name, withoutPlaceholders(value).text().strip());
  }

  /** JSON, unless it is one string and the Content-Type is one of text. */
  private Function<Json, String> body(Setting setting) {
    boolean isText = setting.json().isString();
    if (isText && String.valueOf(headers.get("Content-Type")).startsWith("text/")) {
      Template text = setting.as(Template::new);
      return root -> text.text(dev.lull.expression.Expression.Scope.of(root));
    }
    if (isText && setting.text().matches("(?s)\\s*\\[?\\s*\\{.*")) {
      throw setting.error(
          "this would be sent as one JSON string; write it as YAML, without the outer quotes");
    }
    return template(setting).andThen(Json::toString);
  }

  private static Setting withoutPlaceholders(Setting setting) {
    if (setting.text().matches("(?s).*[#$]root\\..*")) {
      throw setting.error("placeholders are filled in only in the payload");
    }
    return setting;
  }

  private static UnaryOperator<Json> template(Setting setting) {
    if (setting.isList()) {
      List<UnaryOperator<Json>> elements =
          setting.list().stream().map(WebhookRequests::template).toList();
      return root -> Json.of(elements.stream().map(element -> element.apply(root)).toList());
    }
    if (setting.isMap()) {
      Map<String, UnaryOperator<Json>> members = new LinkedHashMap<>();
      setting.entries().forEach((name, value) -> members.put(name, template(value)));
      return root -> {
        Map<String, Json> filled = new LinkedHashMap<>();
        members.forEach((name, member) -> filled.put(name, member.apply(root)));
        return Json.of(filled);
      };
    }
    Json constant = setting.json();
    return constant.isString() ? setting.as(Template::new)::value : root -> constant;
  }

  private static URI parse(String text) {
    try {
      URI url = new URI(new URI(text.strip()).toASCIIString());
      if (url.getRawAuthority() != null && String.valueOf(url.getScheme()).matches("(?i)https?")) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Its message quotes the URL, which may be a secret.
    }
    throw new InvalidInputException(
        "expected a URL that starts with http:// or https://, with no spaces");
  }
}
