package dev.lull.support.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text with placeholders: {@code #{EXPRESSION}}, {@code #root.data.id} and {@code $root.data}. */
public final class Template {

  private static final Pattern START = Pattern.compile("#\\{|[#$]root\\b|[#$]input\\.");

  private final List<String> literals = new ArrayList<>();
  private final List<Placeholder> placeholders = new ArrayList<>();

  public Template(String text, Vocabulary vocabulary) {
    int end = 0;
    for (Matcher found = START.matcher(text); found.find(end); ) {
      literals.add(text.substring(end, found.start()));
      if (found.group().equals("#{")) {
        int brace = closingBrace(text, found.end());
        Expression expression = new Expression(text.substring(found.end(), brace), vocabulary);
        placeholders.add(new Placeholder.Computed(expression));
        end = brace + 1;
      } else if (found.group().endsWith("root")) {
        PathPlaceholder path = new PathPlaceholder(text, found.start(), vocabulary);
        placeholders.add(path);
        end = path.end;
      } else {
        throw new InvalidInputException("a template starts at #root, as in #root.data.name");
      }
    }
    literals.add(text.substring(end));
    literals.forEach(literal -> DoubleBraces.refuseInTemplate(literal, vocabulary));
  }

  /** The text around the placeholders: one piece more than there are of them. */
  public List<String> literals() {
    return literals;
  }

  /** The text of each placeholder. What is missing is empty. */
  public List<String> values(Scope scope) {
    return values(scope, Escape.PLAIN);
  }

  /** The text with these in place of the placeholders. */
  public String with(List<String> values) {
    Pieces out = new Pieces();
    out.add(literals.get(0));
    for (int i = 0; i < values.size(); i++) {
      out.add(values.get(i));
      out.add(literals.get(i + 1));
    }
    return out.toString();
  }

  public String text(Scope scope) {
    return text(scope, Escape.PLAIN);
  }

  /** The text, with each value escaped and the rest as it was written. */
  public String text(Scope scope, Escape escape) {
    return isConstant() ? literals.get(0) : with(values(scope, escape));
  }

  /** Like {@link #text}, but a placeholder that stands alone keeps its type. */
  public Json value(Scope scope) {
    return Values.json(isAlone() ? placeholders.get(0).value(scope) : text(scope));
  }

  public boolean isConstant() {
    return placeholders.isEmpty();
  }

  /** Whether it is one placeholder and nothing else. */
  public boolean isAlone() {
    return placeholders.size() == 1 && literals.get(0).isEmpty() && literals.get(1).isEmpty();
  }

  /** See {@link Expression#uses}. */
  public boolean uses(String name) {
    return placeholders.stream().anyMatch(part -> part.uses(name));
  }

  private List<String> values(Scope scope, Escape escape) {
    List<String> values = new ArrayList<>(placeholders.size());
    for (Placeholder placeholder : placeholders) {
      values.add(escape.apply(Values.text(placeholder.value(scope))));
    }
    return values;
  }

  /** The text in UTF-8, in pieces. A value that is bytes becomes a piece without a copy. */
  public List<byte[]> bytes(Scope scope) {
    List<byte[]> pieces = new ArrayList<>(2 * literals.size());
    pieces.add(literals.get(0).getBytes(UTF_8));
    for (int i = 0; i < placeholders.size(); i++) {
      Object value = placeholders.get(i).value(scope);
      pieces.add(value instanceof byte[] bytes ? bytes : Values.text(value).getBytes(UTF_8));
      pieces.add(literals.get(i + 1).getBytes(UTF_8));
    }
    return pieces;
  }

  private static int closingBrace(String text, int from) {
    int depth = 0;
    for (int at = from; at >= 0 && at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == '\'' || c == '"') {
        at = text.indexOf(c, at + 1);
        if (at < 0) {
          break;
        }
      } else if (c == '{') {
        depth++;
      } else if (c == '}' && depth-- == 0) {
        return at;
      }
    }
    throw new InvalidInputException(
        "a #{ is not closed, or a quote within it; for the two characters themselves write #{'#{'}");
  }
}
