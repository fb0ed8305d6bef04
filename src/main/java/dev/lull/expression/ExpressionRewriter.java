package dev.lull.expression;

import static java.util.stream.Collectors.joining;

import dev.lull.text.InvalidInputException;
import dev.lull.text.Spelling;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.IntLiteral;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.LongLiteral;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;

/**
 * Prints a parsed expression again with Lull's meaning: every step is null-safe, an ordering with
 * null is false, a sum with null is null, and whole numbers are longs. What it has no case for
 * (types, constructors, beans, assignment) is refused.
 */
final class ExpressionRewriter {

  private final String source;
  private final List<String> names;

  /** Inside a selection or projection, a bare name is a field of the element. */
  private int elementDepth;

  ExpressionRewriter(String source, List<String> names) {
    this.source = source;
    this.names = names;
  }

  String rewrite(SpelNode node) {
    if (node instanceof CompoundExpression) {
      String path = child(node, 0);
      for (int i = 1; i < node.getChildCount(); i++) {
        path = step(path, node.getChild(i));
      }
      return path;
    }
    if (node instanceof PropertyOrFieldReference field) {
      return elementDepth > 0 ? step("#this", node) : checked(field.getName());
    }
    if (node instanceof Indexer || node instanceof MethodReference) {
      return step("#this", node);
    }
    if (node instanceof IntLiteral || node instanceof LongLiteral) {
      return node.toStringAST() + "L";
    }
    if (node instanceof Literal) {
      return source.substring(node.getStartPosition(), node.getEndPosition());
    }
    if (node instanceof VariableReference || node instanceof FunctionReference) {
      return variable(node);
    }
    if (node instanceof Operator operator) {
      return operation(operator);
    }
    if (node instanceof OperatorNot) {
      return "(!" + child(node, 0) + ")";
    }
    if (node instanceof Ternary) {
      return "(%s ? %s : %s)".formatted(child(node, 0), child(node, 1), child(node, 2));
    }
    if (node instanceof Elvis) {
      return "(" + children(node, " ?: ") + ")";
    }
    if (node instanceof InlineList) {
      return "{" + children(node, ",") + "}";
    }
    if (node instanceof InlineMap) {
      return inlineMap(node);
    }
    throw refused(node);
  }

  private String step(String target, SpelNode step) {
    if (step instanceof PropertyOrFieldReference field) {
      return target + "?." + field.getName();
    }
    if (step instanceof Indexer) {
      return "#at(#context," + target + "," + child(step, 0) + ")";
    }
    if (step instanceof MethodReference method) {
      return target + "?." + method.getName() + "(" + children(step, ",") + ")";
    }
    if (step instanceof Selection || step instanceof Projection) {
      elementDepth++;
      String inner = child(step, 0);
      elementDepth--;
      return target
          + "?."
          + step.toStringAST().replaceFirst("(?s)^\\??([?^$!]\\[).*", "$1")
          + inner
          + "]";
    }
    throw refused(step);
  }

  private String variable(SpelNode node) {
    String name = node.toStringAST();
    if (name.startsWith("#number(") && node.getChildCount() == 1) {
      return "#number(" + child(node, 0) + ")";
    }
    return switch (name) {
      case "#input" -> "#root." + (names.contains("data") ? "data" : names.get(0));
      case "#root", "#this" -> name;
      default ->
          throw new InvalidInputException(
              "unknown \"" + name + "\"; there are #input, #root, #this and #number(x)");
    };
  }

  private String operation(Operator node) {
    String operator = node.getOperatorName();
    return switch (operator) {
      case "++", "--", "instanceof" -> throw refused(node);
      case "<", "<=", ">", ">=" -> "(#order(" + children(node, ",") + ") " + operator + " 0)";
      case "+" -> node.getChildCount() == 1 ? child(node, 0) : "#plus(" + children(node, ",") + ")";
      case "==" -> "#same(" + children(node, ",") + ")";
      case "!=" -> "(!#same(" + children(node, ",") + "))";
      case "matches" ->
          "(%1$s != null and %1$s matches %2$s)".formatted(child(node, 0), child(node, 1));
      default ->
          node.getChildCount() == 1
              ? "(" + operator + child(node, 0) + ")"
              : "(" + children(node, " " + operator + " ") + ")";
    };
  }

  private String inlineMap(SpelNode node) {
    StringJoiner members = new StringJoiner(",", "{", "}").setEmptyValue("{:}");
    for (int i = 0; i < node.getChildCount(); i += 2) {
      String name =
          node.getChild(i) instanceof PropertyOrFieldReference bare
              ? bare.getName()
              : child(node, i);
      members.add(name + ":" + child(node, i + 1));
    }
    return members.toString();
  }

  private String checked(String name) {
    if (!names.contains(name)) {
      throw new InvalidInputException(
          "unknown name \"%s\" (write text as \"'%s'\", and a field with a dash as data['a-b'])%s"
              .formatted(name, name, Spelling.suggest(name, names)));
    }
    return name;
  }

  private String child(SpelNode node, int index) {
    return rewrite(node.getChild(index));
  }

  private String children(SpelNode node, String separator) {
    return IntStream.range(0, node.getChildCount())
        .mapToObj(i -> child(node, i))
        .collect(joining(separator));
  }

  private static InvalidInputException refused(SpelNode node) {
    return new InvalidInputException(
        node instanceof Assign
            ? "expressions are read-only; compare with =="
            : "\"" + node.toStringAST() + "\" is not allowed: expressions only read the event");
  }
}
