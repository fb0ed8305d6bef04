package dev.lull.config;

import dev.lull.text.InvalidInputException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The {@code server} section. */
public record ServerSettings(InetAddress host, int port, int maxBody, @Nullable String adminToken) {

  private static final int DEFAULT_MAX_BODY = 25 << 20;

  public static ServerSettings read(Section section) {
    ServerSettings settings =
        new ServerSettings(
            host(section),
            port(section),
            maxBody(section),
            section.find("admin_token").map(Setting::secret).orElse(null));
    section.rejectUnknownKeys();
    return settings;
  }

  /**
   * This and {@link #localUrl(Section)} serve commands that are run without the gateway's secrets.
   */
  public static int maxBody(Section section) {
    return section.find("max_body").map(size -> size.size(256 << 20)).orElse(DEFAULT_MAX_BODY);
  }

  public static String localUrl(Section section) {
    return localUrl(host(section), port(section));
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

  private static InetAddress host(Section section) {
    return section
        .find("host")
        .map(host -> host.as(ServerSettings::resolve))
        .orElse(InetAddress.getLoopbackAddress());
  }

  private static int port(Section section) {
    return section.find("port").map(port -> port.integer(1, 65_535)).orElse(8000);
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new InvalidInputException(
          "\"" + host + "\" is not an address, such as 127.0.0.1 or 0.0.0.0");
    }
  }
}
