package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BooleanLiteral;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpAnd;
import org.springframework.expression.spel.ast.OpOr;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.OperatorMatches;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.StringLiteral;

/** Refuses what would evaluate without an error, but never as it was meant. */
final class Mistakes {

  static final Set<String> COMPARISONS = Set.of("==", "!=", "<", "<=", ">", ">=");

  /** The fields of an event or envelope that are text, or null. */
  static final Set<String> TEXT_FIELDS =
      Set.of("event_id", "event_type", "entity_id", "created_at", "occurred_at");

  /** The names whose members are fixed. */
  private static final Map<String, List<String>> MEMBERS =
      Map.of(
          "source",
          List.of("id", "name", "rule", "closed_by"),
          "response",
          List.of("status", "headers", "body"));

  private static final Pattern ESCAPE = Pattern.compile("\\\\[nrt]");

  private static final String TEXT = "text";
  private static final String BOOLEAN = "true or false";
  private static final String NUMBER = "a number";

  private Mistakes() {}

  static void refuse(SpelNode expression, Vocabulary vocabulary) {
    check(expression, vocabulary.isList() ? List.of() : vocabulary.names, vocabulary);
    checkEscapes(expression);
  }

  /** Refuses a member that this name never has. */
  static void checkMember(String field, String member) {
    List<String> members = MEMBERS.get(field);
    if (members != null && !members.contains(member)) {
      throw new InvalidInputException(
          field + " has no \"" + member + "\"" + Spelling.suggest(member, members));
    }
    if (TEXT_FIELDS.contains(field)) {
      throw new InvalidInputException(
          "%s is text, and has no \"%s\"; a method needs its ( )".formatted(field, member));
    }
  }

  /** Refuses a name that the envelopes of a list do not have. */
  static void checkField(String name, List<String> fields) {
    if (!fields.contains(name)) {
      throw new InvalidInputException(
          "root has no \"" + name + "\"" + Spelling.suggest(name, fields));
    }
  }

  /** {@code fields} are what a bare name may be here; none if any name is allowed. */
  private static void check(SpelNode node, List<String> fields, Vocabulary vocabulary) {
    if (node instanceof CompoundExpression) {
      checkPath(node, fields, vocabulary);
      return;
    }
    if (node instanceof Operator operator && node.getChildCount() == 2) {
      checkOperands(operator, fields);
    }
    boolean loops = node instanceof Selection || node instanceof Projection;
    for (int i = 0; i < node.getChildCount(); i++) {
      check(node.getChild(i), loops ? List.of() : fields, vocabulary);
    }
  }

  /** SpEL has no escapes, so outside a regular expression a backslash stands for itself. */
  private static void checkEscapes(SpelNode node) {
    if (node instanceof StringLiteral literal) {
      Matcher escape = ESCAPE.matcher(String.valueOf(literal.getLiteralValue().getValue()));
      if (escape.find()) {
        throw new InvalidInputException(
            "an expression reads %s as a backslash and a letter; put the whole YAML value in double quotes, where it is an escape, or write '\\' + '%s' for the two characters"
                .formatted(escape.group(), escape.group().substring(1)));
      }
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      if (!isRegex(node, i)) {
        checkEscapes(node.getChild(i));
      }
    }
  }

  private static boolean isRegex(SpelNode node, int child) {
    return node instanceof MethodReference method
        ? child == 0 && Methods.WITH_REGEX.contains(method.getName())
        : child == 1 && node instanceof OperatorMatches;
  }

  private static void checkPath(SpelNode path, List<String> fields, Vocabulary vocabulary) {
    String first = path.getChild(0).toStringAST();
    String second = Compiler.fieldName(path.getChild(1));
    if (second != null && fields.contains(first)) {
      checkMember(first, second);
    }
    boolean atEnvelopes = vocabulary.isList() && (first.equals("root") || first.equals("#root"));
    check(path.getChild(0), fields, vocabulary);
    for (int i = 1; i < path.getChildCount(); i++) {
      SpelNode step = path.getChild(i);
      String name = Compiler.fieldName(step);
      if (atEnvelopes && (step instanceof Selection || step instanceof Projection)) {
        SpelNode body = step.getChild(0);
        SpelNode start = body instanceof CompoundExpression ? body.getChild(0) : body;
        if (start instanceof PropertyOrFieldReference bare) {
          checkField(bare.getName(), vocabulary.names);
        }
        check(body, vocabulary.names, vocabulary);
      } else if (atEnvelopes && name != null) {
        checkField(name, vocabulary.names);
      } else {
        check(step, fields, vocabulary);
      }
      atEnvelopes &= step instanceof Selection || (step instanceof Indexer && name == null);
    }
  }

  private static void checkOperands(Operator node, List<String> fields) {
    SpelNode left = node.getLeftOperand();
    SpelNode right = node.getRightOperand();
    String leftKind = kind(left, fields);
    String rightKind = kind(right, fields);
    if (node instanceof OpAnd || node instanceof OpOr) {
      for (SpelNode operand : List.of(left, right)) {
        if (operand instanceof Literal && !(operand instanceof BooleanLiteral)) {
          throw new InvalidInputException(
              "%1$s is not a condition; compare on both sides, as in x == 'a' %2$s x == %1$s"
                  .formatted(operand.toStringAST(), node.getOperatorName()));
        }
      }
    } else if (COMPARISONS.contains(node.getOperatorName())
        && leftKind != null
        && rightKind != null
        && !leftKind.equals(rightKind)) {
      throw new InvalidInputException(
          "%s is %s and %s is %s, so they never compare"
              .formatted(left.toStringAST(), leftKind, right.toStringAST(), rightKind));
    }
  }

  /** What a part always is, if that is known. */
  private static @Nullable String kind(SpelNode node, List<String> fields) {
    if (node instanceof PropertyOrFieldReference field && fields.contains(field.getName())) {
      if (field.getName().equals("source")) {
        return "an object (its name is source.name)";
      }
      return TEXT_FIELDS.contains(field.getName()) ? TEXT : null;
    }
    if (node instanceof BooleanLiteral || node instanceof OperatorNot) {
      return BOOLEAN;
    }
    if (node instanceof Literal literal) {
      return literal.isNumberLiteral() ? NUMBER : node instanceof StringLiteral ? TEXT : null;
    }
    boolean projects =
        node instanceof CompoundExpression
            && node.getChild(node.getChildCount() - 1) instanceof Projection;
    return projects || node instanceof InlineList ? "a list (which has contains(x))" : null;
  }
}
