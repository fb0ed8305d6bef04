package dev.lull.app.admin;

import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.Text;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's own files, from the jar. They hold no data, and so need no token. */
public final class ConsoleFiles implements Endpoint {

  public static final String PREFIX = "/console/";

  private static final Pattern FILE =
      Pattern.compile(PREFIX + "(?:[a-z]+/)?[a-z-]+\\.(html|js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  // Even if a payload did reach the page as markup, it could run nothing and call nowhere.
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "no-referrer",
          "Cache-Control",
          "no-cache");

  @Override
  public void serve(Exchange exchange) {
    exchange.requireMethod("GET", "HEAD");
    Matcher file =
        FILE.matcher(exchange.path().equals("/") ? PREFIX + "index.html" : exchange.path());
    Optional<String> found = file.matches() ? Text.resource(file.group()) : Optional.empty();
    String text = found.orElseThrow(() -> Problem.notFound("the console has no such file"));
    exchange.reply(new Reply(200, TYPES.get(file.group(1)) + "; charset=utf-8", text, HEADERS));
  }
}
