package dev.lull.source.fetch;

import dev.lull.text.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Reads the address of a server that a source connects to. */
public final class ServerUrl {

  private ServerUrl() {}

  /** A URL with a host and one of these schemes. No error quotes it, since it may hold a login. */
  public static URI parse(String text, String... schemes) {
    try {
      URI url = new URI(text.strip());
      if (url.getHost() != null
          && url.getPort() < 65536
          && List.of(schemes).contains(String.valueOf(url.getScheme()))) {
        return url;
      }
    } catch (URISyntaxException e) {
      // It gets the same error as any other text that is no such URL.
    }
    throw new InvalidInputException(
        "expected "
            + String.join(":// or ", schemes)
            + "://, a host name of letters, digits, dots and hyphens or an address, and perhaps a port");
  }
}
