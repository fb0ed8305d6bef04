package dev.lull.support.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The {@code server} section.
 *
 * @param publicUrl the gateway's address as senders see it, with no final slash
 */
public record ServerSettings(
    InetAddress host,
    int port,
    boolean https,
    int maxBody,
    @Nullable String adminToken,
    @Nullable String publicUrl) {

  private static final Key<InetAddress> HOST =
      Key.of("host", Kind.TEXT.map(ServerSettings::resolve), "The address to listen on.")
          .orElse("127.0.0.1");
  private static final Key<Integer> PORT =
      Key.of("port", Kind.integer(1, 65_535), "The port to listen on.").orElse("8000");
  private static final Key<Integer> MAX_BODY =
      Key.of(
              "max_body",
              Kind.size(256 << 20),
              "The largest request, and the most that a window may merge or collect.")
          .orElse("25MB");
  public static final Key<String> ADMIN_TOKEN =
      Key.of(
          "admin_token",
          Kind.SECRET,
          "Opens the admin API and the console. By default one is generated into the file admin-token, beside database.db_path.");
  private static final Key<String> PUBLIC_URL =
      Key.of(
          "public_url",
          Kind.TEXT.map(ServerSettings::baseUrl),
          "The gateway's address as senders see it, for those that sign the URL.");

  private static final Key<byte[]> CERT =
      Key.of("cert", Kind.FILE, "A PEM file of the certificate, followed by its chain.").required();
  private static final Key<byte[]> CERT_KEY =
      Key.of(
          "key",
          Kind.FILE,
          "A PEM file of the certificate's key, without a passphrase. By default it is in cert.");
  private static final Key<Section> TLS =
      Key.of("tls", Kind.group(Keys.of(CERT, CERT_KEY)), "Serves HTTPS in place of HTTP.");

  public static final Key<Section> KEY =
      Key.of(
          "server",
          Kind.group(Keys.of(HOST, PORT, MAX_BODY, ADMIN_TOKEN, NamedToken.KEY, PUBLIC_URL, TLS)),
          "Where the gateway listens, and who administers it.");

  /** What the server shows to its clients. The fingerprint tells a renewed one from the former. */
  public record Certificate(SSLContext context, UUID fingerprint) {}

  public static ServerSettings read(Section section) {
    ServerSettings settings =
        new ServerSettings(
            section.require(HOST),
            section.require(PORT),
            section.has(TLS),
            maxBody(section),
            section.find(ADMIN_TOKEN).orElse(null),
            section.find(PUBLIC_URL).orElse(null));
    // A reload applies the tokens and the certificate, so they are read apart from these settings.
    section.setting(NamedToken.KEY);
    section.setting(TLS);
    section.rejectUnknownKeys();
    return settings;
  }

  /**
   * Reads only this key, for commands that run without the gateway's secrets in their environment.
   */
  public static int maxBody(Section section) {
    return section.require(MAX_BODY);
  }

  /** Reads the files of {@code tls}. Null if the section has no such key. */
  public static @Nullable Certificate certificate(Section section) {
    if (!section.has(TLS)) {
      return null;
    }
    Section tls = section.section(TLS);
    String chain = new String(tls.require(CERT), ISO_8859_1);
    SSLContext context = Pem.context(Pem.identity(tls, CERT, CERT_KEY), null);
    tls.rejectUnknownKeys();
    return new Certificate(context, Text.fingerprint(chain));
  }

  public static String localUrl(Section section) {
    return localUrl(section.has(TLS), section.require(HOST), section.require(PORT));
  }

  /** Where a client on this machine reaches the gateway. */
  public String localUrl() {
    return localUrl(https, host, port);
  }

  private static String localUrl(boolean https, InetAddress host, int port) {
    String address = host.isAnyLocalAddress() ? "127.0.0.1" : host.getHostAddress();
    return (https ? "https://" : "http://")
        + (address.contains(":") ? "[" + address + "]" : address)
        + ":"
        + port;
  }

  @Override
  public String toString() {
    return localUrl();
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new InvalidInputException(
          "\"" + host + "\" is not an address, such as 127.0.0.1 or 0.0.0.0");
    }
  }

  private static String baseUrl(String url) {
    if (!url.strip().matches("https?://[^\\s/?#@]+[^\\s?#]*")) {
      throw new InvalidInputException("expected an address such as https://hooks.example.com");
    }
    return url.strip().replaceFirst("/$", "");
  }
}
