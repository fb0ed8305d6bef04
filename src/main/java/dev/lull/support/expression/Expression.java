package dev.lull.support.expression;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParseException;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/**
 * A read-only expression in SpEL's syntax, in which a missing field is null at any depth. Spring
 * only parses it. Lull evaluates it, without reflection and within a {@link Budget}.
 */
public final class Expression {

  private static final SpelExpressionParser PARSER = new SpelExpressionParser();

  private final String source;
  private final ExpressionNode node;
  private final List<String> names;
  private final Set<String> members;

  /** What an expression starts from. An evaluation keeps the values that it is given. */
  @FunctionalInterface
  public interface Scope {

    /** Null, text, a number, a boolean, bytes, {@link Json}, or a map or list of these. */
    @Nullable Object get(String name);

    /** The zone of the times in it that name none. */
    default ZoneId zone() {
      return ZoneOffset.UTC;
    }

    /** The whole value as {@code root}, and its members under their names. */
    static Scope of(Json root) {
      Object value = JsonValues.of(root);
      return name -> {
        if (name.equals(Vocabulary.ROOT)) {
          return value;
        }
        return value instanceof Map<?, ?> members ? members.get(name) : null;
      };
    }
  }

  /** Parses an expression that may start from the given names only. */
  public Expression(String source, List<String> names) {
    this(source, Vocabulary.of(names));
  }

  public Expression(String source, Vocabulary vocabulary) {
    if (source.isBlank()) {
      throw new InvalidInputException("the expression is empty");
    }
    if (source.strip().startsWith("#{")) {
      throw new InvalidInputException("this is an expression already; leave out the #{ }");
    }
    DoubleBraces.refuseInExpression(source, vocabulary);
    this.source = source;
    UsedNames used = new UsedNames(vocabulary);
    Compiler compiler = new Compiler(vocabulary, used);
    try {
      SpelNode written = parse(source);
      this.node = compiler.compile(written);
      Mistakes.refuse(written, vocabulary);
    } catch (ExpressionException | IllegalArgumentException | StackOverflowError e) {
      String cause =
          e instanceof SpelParseException syntax
              ? ParseErrors.explain(source, syntax)
              : describe(e);
      throw new InvalidInputException("cannot parse \"" + brief() + "\": " + cause);
    }
    this.names = used.names();
    this.members = used.members();
  }

  public Json evaluate(Scope scope) {
    return Values.json(value(scope));
  }

  /** The result as null, text, a number, a boolean, bytes, a map or a list. */
  public @Nullable Object value(Scope scope) {
    return run(new Evaluation(scope, names));
  }

  /** Text as it is, null as null, and anything else as JSON. */
  public @Nullable String text(Scope scope) {
    Object value = value(scope);
    return value == null ? null : Values.text(value);
  }

  /** Evaluates a condition. Null does not hold. */
  public boolean holds(Scope scope) {
    Object value = value(scope);
    if (value != null && !(value instanceof Boolean)) {
      throw new InvalidInputException(
          "\"%s\" gave %s, not true or false".formatted(brief(), Values.json(value).brief(60)));
    }
    return Boolean.TRUE.equals(value);
  }

  /** Whether evaluating meets a field that is absent, as opposed to null. */
  public boolean missesField(Scope scope) {
    Evaluation evaluation = new Evaluation(scope, names);
    run(evaluation);
    return evaluation.missedField;
  }

  /** Whether it may read this name of its scope. */
  public boolean uses(String name) {
    return names.contains(name);
  }

  /** Whether it names this member of a name, as {@code response.status} does. */
  public boolean uses(String name, String member) {
    return members.contains(name + "." + member);
  }

  private static SpelNode parse(String source) {
    try {
      return PARSER.parseRaw(source).getAST();
    } catch (ExpressionException e) {
      throw e;
    } catch (RuntimeException e) {
      // Spring's parser trips over some incomplete input, such as "6e", in words of no use here.
      throw new IllegalArgumentException(
          "it is incomplete, or has a character that does not belong", e);
    }
  }

  private @Nullable Object run(Evaluation evaluation) {
    try {
      return node.evaluate(evaluation);
    } catch (RuntimeException | StackOverflowError e) {
      // Methods and regular expressions run on a sender's text, and can fail in any way.
      throw new InvalidInputException("\"" + brief() + "\" failed: " + describe(e));
    }
  }

  private String brief() {
    return Text.brief(source, 300);
  }

  private static String describe(Throwable failure) {
    if (failure instanceof StackOverflowError) {
      return "it nests or repeats too deeply";
    }
    String message =
        failure instanceof ExpressionException spel
            ? spel.getSimpleMessage()
            : failure.getMessage();
    return Text.brief(
        requireNonNullElse(message, failure.toString()).replaceFirst("^EL\\d+E: ", ""), 300);
  }

  @Override
  public String toString() {
    return source;
  }
}
