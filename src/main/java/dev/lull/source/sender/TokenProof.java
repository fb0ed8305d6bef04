package dev.lull.source.sender;

import dev.lull.source.http.Inbound;
import dev.lull.source.http.Proof;
import dev.lull.source.http.RequestDecoder;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.Token;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonPath;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks a token that may also come in the query or body field that {@code token_in} names. */
record TokenProof(Token token, JsonPath place) implements Proof {

  static final Key<List<String>> HEADER =
      Key.of("token_header", Kind.TEXT.oneOrMore(), "A header that may carry token.");
  static final Key<JsonPath> PLACE =
      Key.of(
          "token_in",
          Kind.TEXT.map(TokenProof::place),
          "A field that may carry token, such as query.key or body.items.*.secret. It is not stored.");

  /**
   * The places that may carry a token. Expressions never see them, even if no token is configured.
   */
  static RequestDecoder.Hidden hidden(Section source) {
    List<String> headers = new ArrayList<>(RequestDecoder.Hidden.USUAL.headers());
    List<String> parameters = new ArrayList<>(RequestDecoder.Hidden.USUAL.parameters());
    headers.addAll(source.find(HEADER).orElse(List.of()));
    Optional<JsonPath> place = source.find(PLACE);
    place.filter(path -> !isInBody(path)).map(TokenProof::parameter).ifPresent(parameters::add);
    return new RequestDecoder.Hidden(
        headers, parameters, place.filter(TokenProof::isInBody).map(JsonPath::rest).orElse(null));
  }

  @Override
  public void check(Inbound request) {
    if (isInBody()) {
      // Each item may be from another subscription, so each must prove itself.
      List<Json> found = place.rest().findIn(request.bodyOrNull());
      if (found.stream().anyMatch(value -> !value.isNull())) {
        require(found.stream().allMatch(value -> token.is(value.asText())));
        return;
      }
    } else {
      Optional<String> found = request.head().query(parameter(place));
      if (found.isPresent()) {
        require(token.isInQuery(found.get()));
        return;
      }
    }
    token.check(request.head());
  }

  @Override
  public boolean isInBody() {
    return isInBody(place);
  }

  private static void require(boolean right) {
    if (!right) {
      throw Token.wrong();
    }
  }

  private static boolean isInBody(JsonPath place) {
    return place.first().equals("body");
  }

  private static String parameter(JsonPath place) {
    return String.join(".", place.rest().steps());
  }

  private static JsonPath place(String written) {
    JsonPath path = JsonPath.parse(written.strip());
    if (path.steps().size() < 2 || !List.of("body", "query").contains(path.first())) {
      throw new InvalidInputException(
          "expected a field of body or query, as in body.secret; for a header there is token_header");
    }
    return path;
  }
}
