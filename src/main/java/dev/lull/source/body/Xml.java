package dev.lull.source.body;

import dev.lull.support.expression.Escape;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonWriter;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Turns XML into an object with one member, the root. An element with only text is that text. Any
 * other is an object of its attributes ({@code @name}), its children and its {@code #text}.
 */
public final class Xml extends DefaultHandler {

  private static final String TEXT = "#text";
  private static final int MAX_DEPTH = 100;

  /** Distinct names are limited, since the parser and each open element keep them all. */
  private static final int MAX_NAMES = 2_000;

  private final Deque<Element> open = new ArrayDeque<>(List.of(new Element()));
  private final Set<String> names = new HashSet<>();

  private Xml() {}

  /** The text of an element that also has attributes. Any other value is returned as it is. */
  public static Json textOf(Json value) {
    return value.at(TEXT).or(value);
  }

  /** Without a charset, the document's own declaration says which it is in. */
  static Supplier<Json> read(byte[] body, @Nullable Charset charset) {
    Xml document = new Xml();
    try {
      parser().parse(source(body, charset), document);
    } catch (SAXParseException e) {
      String cause = String.valueOf(e.getMessage());
      throw new InvalidInputException(
          "invalid XML at line %d, column %d: %s"
              .formatted(
                  e.getLineNumber(),
                  e.getColumnNumber(),
                  cause.contains("disallow-doctype-decl")
                      ? "a DOCTYPE is not read"
                      : Text.brief(cause, 150)));
    } catch (SAXException | IOException e) {
      throw new InvalidInputException("invalid XML: " + Text.brief(e.toString(), 150));
    }
    return Json.later(document.open.element().toJson());
  }

  private static InputSource source(byte[] body, @Nullable Charset charset) {
    if (charset != null) {
      return new InputSource(new StringReader(Text.decode(body, charset).stripLeading()));
    }
    // Templates often leave a blank line before the declaration, which XML forbids.
    int start = 0;
    while (start < body.length && Character.isWhitespace(body[start])) {
      start++;
    }
    return new InputSource(new ByteArrayInputStream(body, start, body.length - start));
  }

  private static SAXParser parser() throws SAXException {
    try {
      SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      // Entities and outside files are declared in a DOCTYPE, so without one there are none.
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      SAXParser parser = factory.newSAXParser();
      // Newer JDKs count each &amp; against these, which a long feed would pass.
      parser.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
      parser.setProperty("jdk.xml.totalEntitySizeLimit", "0");
      parser.setProperty("jdk.xml.maxElementDepth", "0");
      return parser;
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void startElement(String uri, String localName, String name, Attributes attributes) {
    if (open.size() > MAX_DEPTH) {
      throw new InvalidInputException("XML is nested more than " + MAX_DEPTH + " levels deep");
    }
    Element element = new Element();
    count(name);
    for (int i = 0; i < attributes.getLength(); i++) {
      String attribute = attributes.getQName(i);
      count(attribute);
      if (!attribute.equals("xmlns") && !attribute.startsWith("xmlns:")) {
        element.members.add("@" + attribute, JsonWriter.quoted(attributes.getValue(i)));
      }
    }
    open.push(element);
  }

  @Override
  public void characters(char[] text, int start, int length) {
    open.element().text.add(new String(text, start, length));
  }

  @Override
  public void endElement(String uri, String localName, String name) {
    Pieces json = open.pop().toJson();
    open.element().members.add(name, json);
  }

  @Override
  public void processingInstruction(String target, String data) {
    count(target);
  }

  private void count(String name) {
    if (names.add(name) && names.size() > MAX_NAMES) {
      throw Problem.tooLarge("XML may use at most " + MAX_NAMES + " different names");
    }
  }

  /** Children are held as JSON text, so that many small ones cost no more than their length. */
  private static final class Element {
    private final Members members = new Members();
    private final Pieces text = new Pieces();

    Pieces toJson() {
      List<String> written = text.list();
      if (members.isEmpty()) {
        return quoted(written);
      }
      if (!strip(written).isEmpty()) {
        members.add(TEXT, quoted(written));
      }
      return members.toJson();
    }

    /** Takes the white space off both ends of a text, in place. */
    private static List<String> strip(List<String> pieces) {
      pieces.subList(0, (int) pieces.stream().takeWhile(String::isBlank).count()).clear();
      while (!pieces.isEmpty() && pieces.get(pieces.size() - 1).isBlank()) {
        pieces.remove(pieces.size() - 1);
      }
      if (!pieces.isEmpty()) {
        pieces.set(0, pieces.get(0).stripLeading());
        pieces.set(pieces.size() - 1, pieces.get(pieces.size() - 1).stripTrailing());
      }
      return pieces;
    }

    private static Pieces quoted(List<String> text) {
      Pieces json = new Pieces().add("\"");
      text.forEach(piece -> json.add(Escape.JSON.apply(piece)));
      return json.add("\"");
    }
  }
}
