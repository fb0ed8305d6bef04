package dev.lull.support.http.client;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The scheme, host and port of a URL, which may be shown. The rest of a URL is often a secret. */
public record Origin(String scheme, String host, int port) {

  // java.net.URI finds no host in a name with an underscore, which containers' names often have.
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:.*@)?(\\[[\\p{XDigit}:.]+(?:%\\w+)?]|[\\w.-]+)(?::(\\d{0,5}))?");

  /** Reads an http or https URL, with what is not ASCII percent-encoded. */
  public static URI parse(String text) {
    try {
      URI url = new URI(new URI(text.strip()).toASCIIString());
      of(url);
      return url;
    } catch (URISyntaxException e) {
      // The exception's message is left out, since it quotes the URL.
      throw notHttp();
    }
  }

  public static Origin of(URI url) {
    String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    if (url.getRawAuthority() == null || !(scheme.equals("http") || scheme.equals("https"))) {
      throw notHttp();
    }
    Matcher parts = AUTHORITY.matcher(url.getRawAuthority());
    if (parts.matches()) {
      String written = parts.group(2);
      int port = written == null || written.isEmpty() ? usual(scheme) : Integer.parseInt(written);
      if (port > 0 && port < 65536) {
        return new Origin(scheme, parts.group(1).toLowerCase(Locale.ROOT), port);
      }
    }
    throw new InvalidInputException("the host or the port is not valid");
  }

  /**
   * The login of a URL as an Authorization header. A name alone has an empty password. The
   * password, or else the name, becomes a secret.
   */
  static @Nullable String authorization(URI url) {
    String authority = url.getAuthority();
    if (!url.getRawAuthority().contains("@")) {
      return null;
    }
    String login = authority.substring(0, authority.lastIndexOf('@'));
    Secrets.add(login.substring(login.indexOf(':') + 1));
    return Request.basic(login.contains(":") ? login : login + ":");
  }

  /** The host, without the brackets of an IPv6 address. */
  String bareHost() {
    return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
  }

  boolean isSecure() {
    return scheme.equals("https");
  }

  /** The host, and the port unless it is the usual one. */
  String authority() {
    return port == usual(scheme) ? host : host + ":" + port;
  }

  private static int usual(String scheme) {
    return scheme.equals("https") ? 443 : 80;
  }

  private static InvalidInputException notHttp() {
    return new InvalidInputException(
        "expected a URL that starts with http:// or https://, with no spaces");
  }

  @Override
  public String toString() {
    return scheme + "://" + authority();
  }
}
