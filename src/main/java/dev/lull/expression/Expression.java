package dev.lull.expression;

import static java.util.Objects.requireNonNullElse;

import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** A read-only SpEL expression in which a missing field is null at any depth. */
public final class Expression {

  private static final SpelExpressionParser PARSER = new SpelExpressionParser();

  private final String source;
  private final SpelExpression rewritten;

  /** What an expression starts from. */
  @FunctionalInterface
  public interface Scope {
    @Nullable Object get(String name);
  }

  /** Parses an expression that may start from the given names only. */
  public Expression(String source, List<String> names) {
    if (source.isBlank()) {
      throw new InvalidInputException("the expression is empty");
    }
    this.source = source;
    try {
      SpelNode written = PARSER.parseRaw(source).getAST();
      this.rewritten = PARSER.parseRaw(new ExpressionRewriter(source, names).rewrite(written));
    } catch (ExpressionException | IllegalStateException e) {
      throw new InvalidInputException("cannot parse \"" + source + "\": " + describe(e));
    }
  }

  public Json evaluate(Scope scope) {
    return Json.of(evaluate(new ExpressionContext(scope)));
  }

  /** Evaluates a condition. Null does not hold. */
  public boolean holds(Scope scope) {
    Object value = evaluate(new ExpressionContext(scope));
    if (value != null && !(value instanceof Boolean)) {
      throw new InvalidInputException(
          "\"%s\" gave %s, not true or false"
              .formatted(source, Text.brief(Json.of(value).toString(), 60)));
    }
    return Boolean.TRUE.equals(value);
  }

  /** Whether evaluating meets a field that is absent, as opposed to null. */
  public boolean missesField(Scope scope) {
    ExpressionContext context = new ExpressionContext(scope);
    evaluate(context);
    return context.missedField();
  }

  private @Nullable Object evaluate(ExpressionContext context) {
    try {
      return rewritten.getValue(context);
    } catch (RuntimeException | StackOverflowError e) {
      // Methods and regular expressions run on a sender's text, and can fail in any way.
      throw new InvalidInputException("\"" + source + "\" failed: " + describe(e));
    }
  }

  private static String describe(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message =
        cause instanceof ExpressionException spel ? spel.getSimpleMessage() : cause.getMessage();
    return Text.brief(
        requireNonNullElse(message, cause.toString()).replaceFirst("^EL\\d+E: ", ""), 200);
  }

  @Override
  public String toString() {
    return source;
  }
}
