package dev.lull.support.http.client;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import java.net.URI;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A URL with fixed scheme, host and port, in which a value stays in its segment or parameter. */
final class UrlTemplate {

  private static final int MAX_LENGTH = 64 << 10;

  /** These segments, such as "..", lead to another path however they are encoded. */
  private static final Pattern NO_SEGMENT = Pattern.compile("(?i)(\\.|%2e){0,2}(;.*)?");

  /** A long word with a digit in it is likely to be a key. */
  private static final Pattern KEY = Pattern.compile("(?=[\\w-]*\\d)[\\w-]{20,}");

  private static final Pattern PARAMETER = Pattern.compile("([\\w-]+)=([^&]+)");

  private final Template template;

  /** The URL with an "x" in place of each placeholder. */
  private final URI sample;

  UrlTemplate(Template template) {
    List<String> literals = template.literals();
    if (!template.isConstant() && !literals.get(0).strip().matches("(?s)[^/?#]*//[^/?#]*[/?].*")) {
      throw new InvalidInputException(
          "the scheme, host and port must be fixed text; a placeholder can stand only after the / that follows them");
    }
    if (literals.subList(0, literals.size() - 1).stream().anyMatch(text -> text.contains("#"))) {
      throw new InvalidInputException(
          "what follows a # is not sent, so no placeholder can stand there");
    }
    this.template = template;
    this.sample = Origin.parse(String.join("x", literals));
    concealKeys();
  }

  URI sample() {
    return sample;
  }

  URI fill(Expression.Scope scope) {
    if (template.isConstant()) {
      return sample;
    }
    String text = template.text(scope, Escape.URL).strip();
    if (text.length() > MAX_LENGTH) {
      throw new InvalidInputException("it would be longer than 64 KB");
    }
    URI url = URI.create(text);
    url = text.equals(url.toASCIIString()) ? url : URI.create(url.toASCIIString());
    // No value has a slash, so the segments line up with those of the sample.
    String[] segments = url.getRawPath().split("/", -1);
    String[] written = sample.getRawPath().split("/", -1);
    for (int i = 0; i < segments.length; i++) {
      if (!segments[i].equals(written[i]) && NO_SEGMENT.matcher(segments[i]).matches()) {
        throw new InvalidInputException(
            "segment %d of the path would be %s, which names another path"
                .formatted(
                    i,
                    segments[i].isEmpty() ? "empty" : "\"" + segments[i].split(";", -1)[0] + "\""));
      }
    }
    return url;
  }

  /** Makes secrets of the keys that are written out in the path and the query. */
  private void concealKeys() {
    String query = requireNonNullElse(sample.getQuery(), "");
    KEY.matcher(sample.getPath() + "?" + query)
        .results()
        .map(MatchResult::group)
        .forEach(Secrets::add);
    PARAMETER
        .matcher(query)
        .results()
        .filter(parameter -> Secrets.isCredentialName(parameter.group(1)))
        .forEach(parameter -> Secrets.add(parameter.group(2)));
  }
}
