package dev.lull.support.json;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Checks text from outside and turns it into {@link Json}. */
public final class JsonReader {

  private static final int MAX_NESTING = 500;

  /** Names are limited, since the parser holds several copies of each. */
  private static final int MAX_NAME = 1_000_000;

  // Values are not limited here: nothing is converted, and the caller limits the whole.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_NESTING)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(MAX_NAME)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final JsonFactory WITH_NON_NUMBERS =
      FACTORY.rebuild().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private JsonReader() {}

  /** Reads exactly one value. */
  public static Json parse(String text) {
    List<Json> values = parseAll(text, 2);
    if (values.size() != 1) {
      throw new InvalidInputException("expected one JSON value");
    }
    return values.get(0);
  }

  /** Reads exactly one value, in which {@code NaN} and {@code Infinity} become null. */
  public static Json parseWithNonNumbers(String text) {
    if (!text.contains("NaN") && !text.contains("Infinity")) {
      return parse(text);
    }
    try (JsonParser parser = WITH_NON_NUMBERS.createParser(ObjectReadContext.empty(), text)) {
      parser.nextToken();
      Json value = copyValue(parser);
      if (parser.nextToken() != null) {
        throw new InvalidInputException("expected one JSON value");
      }
      return value;
    } catch (JacksonException e) {
      throw explain(e);
    }
  }

  /** Reads the first {@code limit} of values that follow one another, as in NDJSON. */
  public static List<Json> parseAll(String text, int limit) {
    return check(text, limit).stream().map(Supplier::get).toList();
  }

  /**
   * Checks the text as {@link #parseAll} does, and builds each value only when it is asked for. A
   * caller that drops the text first never has three copies of it in memory.
   */
  public static List<Supplier<Json>> check(String text, int limit) {
    List<Supplier<Json>> values = new ArrayList<>(1);
    try (JsonParser parser =
        FACTORY.createParser(ObjectReadContext.empty(), new WithoutSurrogateEscapes(text))) {
      while (values.size() < limit && parser.nextToken() != null) {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren().finishToken();
        values.add(compact(text, start, (int) parser.currentLocation().getCharOffset()));
      }
    } catch (JacksonException e) {
      throw explain(e);
    }
    return values;
  }

  /** Streams the values of an NDJSON text, or the elements of an array, however long it is. */
  public static void forEach(Reader text, Consumer<Json> visitor) {
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        boolean outerBracket =
            token == JsonToken.END_ARRAY
                || (token == JsonToken.START_ARRAY
                    && parser.streamReadContext().getNestingDepth() == 1);
        if (!outerBracket) {
          visitor.accept(copyValue(parser));
        }
      }
    } catch (JacksonException e) {
      throw explain(e);
    }
  }

  /** Takes text that is known to be valid, but may have white space. */
  public static Json compact(String valid) {
    return compact(valid, 0, valid.length()).get();
  }

  private static Json copyValue(JsonParser parser) {
    StringBuilder out = new StringBuilder(256);
    int depth = 0;
    for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
      if (!out.isEmpty()
          && !token.isStructEnd()
          && "{[:".indexOf(out.charAt(out.length() - 1)) < 0) {
        out.append(',');
      }
      switch (token) {
        case PROPERTY_NAME -> JsonWriter.quote(parser.getString(), out).append(':');
        case VALUE_STRING -> JsonWriter.quote(parser.getString(), out);
        case VALUE_NUMBER_FLOAT -> out.append(parser.isNaN() ? "null" : parser.getString());
        default -> out.append(parser.getString());
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return Json.trusted(out.toString());
      }
    }
  }

  private static Supplier<Json> compact(String text, int start, int end) {
    Pieces out = new Pieces();
    int copied = start;
    for (int at = start; at < end; at++) {
      char c = text.charAt(at);
      if (c == '"') {
        at = Json.closingQuote(text, at);
      } else if (c <= ' ') {
        out.add(text, copied, at);
        copied = at + 1;
      }
    }
    if (copied == start) {
      Json asItIs = new Json(text, start, end);
      return () -> asItIs;
    }
    return Json.later(out.add(text, copied, end));
  }

  /**
   * Hides escaped surrogates from the parser, which refuses a lone one in a name though JSON allows
   * it.
   */
  private static final class WithoutSurrogateEscapes extends Reader {
    private final String text;
    private int position;
    private int escape;

    WithoutSurrogateEscapes(String text) {
      this.text = text;
      this.escape = text.indexOf("\\u");
    }

    @Override
    public int read(char[] into, int offset, int length) {
      int count = Math.min(length, text.length() - position);
      text.getChars(position, position + count, into, offset);
      while (escape >= 0 && escape + 2 < position + count) {
        int digit = offset + escape + 2 - position;
        if (into[digit] == 'd' || into[digit] == 'D') {
          into[digit] = '0';
        }
        escape = text.indexOf("\\u", escape + 2);
      }
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() {}
  }

  private static InvalidInputException explain(JacksonException e) {
    if (e.getCause() instanceof CharacterCodingException) {
      return new InvalidInputException("the text is not valid UTF-8");
    }
    if (e instanceof StreamConstraintsException) {
      return new InvalidInputException(
          e.getOriginalMessage().startsWith("Name")
              ? "a name in the JSON is longer than " + MAX_NAME + " characters"
              : "JSON is nested more than " + MAX_NESTING + " levels deep");
    }
    String cause =
        e.getOriginalMessage()
            .replaceAll("(?s) ?\\([^(]*\\[Source:.*|: enable `.*| \\(not recognized as one.*", "");
    TokenStreamLocation place = e.getLocation();
    return new InvalidInputException(
        place == null
            ? cause
            : "invalid JSON at line %d, column %d: %s"
                .formatted(place.getLineNr(), place.getColumnNr(), cause));
  }
}
