package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * The {@code server} section.
 *
 * @param publicUrl the gateway's address as senders see it, with no final slash
 */
public record ServerSettings(
    InetAddress host,
    int port,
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

  public static final Key<Section> KEY =
      Key.of(
          "server",
          Kind.group(Keys.of(HOST, PORT, MAX_BODY, ADMIN_TOKEN, NamedToken.KEY, PUBLIC_URL)),
          "Where the gateway listens, and who administers it.");

  public static ServerSettings read(Section section) {
    ServerSettings settings =
        new ServerSettings(
            section.require(HOST),
            section.require(PORT),
            maxBody(section),
            section.find(ADMIN_TOKEN).orElse(null),
            section.find(PUBLIC_URL).orElse(null));
    // A reload applies the tokens, so they are read apart from these settings.
    section.setting(NamedToken.KEY);
    section.rejectUnknownKeys();
    return settings;
  }

  /**
   * Reads only this key, for commands that run without the gateway's secrets in their environment.
   */
  public static int maxBody(Section section) {
    return section.require(MAX_BODY);
  }

  public static String localUrl(Section section) {
    return localUrl(section.require(HOST), section.require(PORT));
  }

  /** Where a client on this machine reaches the gateway. */
  public String localUrl() {
    return localUrl(host, port);
  }

  private static String localUrl(InetAddress host, int port) {
    String address = host.isAnyLocalAddress() ? "127.0.0.1" : host.getHostAddress();
    return "http://" + (address.contains(":") ? "[" + address + "]" : address) + ":" + port;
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
