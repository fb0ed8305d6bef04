package dev.lull.support.http;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Admits only requests that came straight from this machine, and not from a web page's script. */
final class LocalOnly implements Credential {

  private static final Pattern LOCAL_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:0*1])(:\\d+)?");
  private static final Set<String> FORWARDING =
      Set.of("forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip");

  private final List<String> allowedOrigins;

  LocalOnly(List<String> allowedOrigins) {
    this.allowedOrigins = allowedOrigins;
  }

  @Override
  public void check(RequestHead request) {
    if (!request.isFromThisMachine()) {
      throw refuse("came from another machine");
    }
    String host = requireNonNullElse(request.header("Host"), "localhost");
    if (!LOCAL_HOST.matcher(host).matches()) {
      throw refuse("names another Host");
    }
    for (String name : request.headers().keySet()) {
      if (name.startsWith("x-forwarded-") || FORWARDING.contains(name)) {
        throw refuse("came through a proxy");
      }
    }
    String origin = request.header("Origin");
    boolean foreign =
        origin == null
            ? isLinkedFromElsewhere(request, host)
            : !origin.matches(ownOrigin(host)) && !allowedOrigins.contains(origin);
    if (foreign && !allowedOrigins.contains("*")) {
      throw refuse("came from a page of another origin");
    }
  }

  /** A page can make a GET without an Origin, through an image or a link. */
  private static boolean isLinkedFromElsewhere(RequestHead request, String host) {
    String site = request.header("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String referer = request.method().equals("GET") ? request.header("Referer") : null;
    return referer != null && !referer.matches(ownOrigin(host) + "/.*");
  }

  private static String ownOrigin(String host) {
    return "https?://" + Pattern.quote(host);
  }

  private static Problem refuse(String why) {
    return Problem.unauthorized(
        "only direct local requests are taken here, and this one "
            + why
            + "; configure a credential, or auth: none");
  }
}
