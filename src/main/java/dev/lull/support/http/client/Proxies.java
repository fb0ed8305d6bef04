package dev.lull.support.http.client;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hc.core5.net.InetAddressUtils;
import org.jspecify.annotations.Nullable;

/** Which proxy, if any, a request goes through. */
@FunctionalInterface
interface Proxies {

  Key<Optional<URI>> KEY =
      Key.of(
          "proxy",
          Kind.TEXT.map(Proxies::parse).or("none"),
          "The URL of an HTTP proxy, or none. By default HTTPS_PROXY, HTTP_PROXY and NO_PROXY say.");

  Optional<URI> forTarget(Origin target);

  static Proxies read(Section section) {
    return section
        .find(KEY)
        .<Proxies>map(proxy -> target -> proxy)
        .orElseGet(() -> of(section::variable));
  }

  /**
   * Follows the usual variables. Loopback is never proxied, since it would mean the proxy's host.
   */
  static Proxies of(Function<String, Optional<String>> environment) {
    return target -> {
      String name = target.scheme().toUpperCase(Locale.ROOT) + "_PROXY";
      String proxy = variable(environment, name);
      String exceptions = "localhost,127.0.0.0/8,::1,0.0.0.0," + variable(environment, "NO_PROXY");
      if (proxy.isEmpty()
          || Arrays.stream(exceptions.toLowerCase(Locale.ROOT).split("[,\\s]+"))
              .anyMatch(exception -> covers(exception, target))) {
        return Optional.empty();
      }
      try {
        return Optional.of(parse(proxy));
      } catch (InvalidInputException e) {
        throw e.at(name);
      }
    };
  }

  private static URI parse(String text) {
    return Origin.parse(text.contains("://") ? text : "http://" + text.strip());
  }

  private static String variable(Function<String, Optional<String>> environment, String name) {
    String upper = environment.apply(name).orElse("").strip();
    return upper.isEmpty()
        ? environment.apply(name.toLowerCase(Locale.ROOT)).orElse("").strip()
        : upper;
  }

  /**
   * Whether an entry of NO_PROXY covers the target. An entry is {@code *}, a domain, an address or
   * a range of addresses, and may end in a port.
   */
  private static boolean covers(String exception, Origin target) {
    String port = ":" + target.port();
    String pattern =
        exception.endsWith(port) && address(exception) == null
            ? exception.substring(0, exception.length() - port.length())
            : exception;
    int slash = pattern.indexOf('/');
    InetAddress network = address(slash < 0 ? pattern : pattern.substring(0, slash));
    if (network != null) {
      return inRange(
          address(target.host()), network, slash < 0 ? "" : pattern.substring(slash + 1));
    }
    String domain = pattern.replaceFirst("^\\*?\\.", "");
    return pattern.equals("*") || ("." + target.host()).endsWith("." + domain);
  }

  private static boolean inRange(@Nullable InetAddress address, InetAddress network, String bits) {
    if (address == null || address.getClass() != network.getClass()) {
      return false;
    }
    int free =
        bits.matches("\\d{1,3}") ? 8 * network.getAddress().length - Integer.parseInt(bits) : 0;
    BigInteger difference =
        new BigInteger(1, address.getAddress()).xor(new BigInteger(1, network.getAddress()));
    return difference.bitLength() <= free;
  }

  /** The address that the text spells. A name is not looked up. */
  private static @Nullable InetAddress address(String text) {
    try {
      return InetAddressUtils.isIPv4(text)
              || InetAddressUtils.isIPv6(text)
              || InetAddressUtils.isIPv6URLBracketed(text)
          ? InetAddress.getByName(text)
          : null;
    } catch (UnknownHostException e) {
      return null;
    }
  }
}
