package dev.lull.sink.email;

import dev.lull.support.text.InvalidInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where an SMTP server is. With {@code implicitTls}, TLS starts before the greeting (RFC 8314). */
record SmtpUrl(boolean implicitTls, String host, int port) {

  private static final Pattern FORM =
      Pattern.compile("(?i)smtp(s?)://(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?/?");

  private static final int IMPLICIT_TLS_PORT = 465;

  static SmtpUrl parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      // The text is not quoted, since it may hold a password.
      throw new InvalidInputException(
          "expected smtp://host:port or smtps://host:port; a login goes in username and password");
    }
    boolean implicitTls = !parts.group(1).isEmpty();
    int usualPort = implicitTls ? IMPLICIT_TLS_PORT : 25;
    int port = parts.group(4) == null ? usualPort : Integer.parseInt(parts.group(4));
    if (port < 1 || port > 65_535) {
      throw new InvalidInputException("the port must be from 1 to 65535");
    }
    if (port == IMPLICIT_TLS_PORT && !implicitTls) {
      throw new InvalidInputException("port 465 has TLS from the start, so write smtps://");
    }
    return new SmtpUrl(implicitTls, parts.group(2) == null ? parts.group(3) : parts.group(2), port);
  }

  /** This goes by the text alone, since a look-up could be answered falsely. */
  boolean isLoopback() {
    return host.matches("(?i)localhost|::1|127(\\.\\d{1,3}){3}");
  }

  @Override
  public String toString() {
    String shown = host.contains(":") ? "[" + host + "]" : host;
    return (implicitTls ? "smtps://" : "smtp://") + shown + ":" + port;
  }
}
