package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.OperatorNot;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;

/**
 * Turns a parsed expression into closures. What it has no case for (types, constructors, beans,
 * assignment) is refused, so an expression can reach nothing but its scope.
 */
final class Compiler {

  private static final ExpressionNode ELEMENT = evaluation -> evaluation.element;

  private final Vocabulary vocabulary;
  private final UsedNames names;

  /** Inside a selection or projection, a bare name is a field of the element. */
  private boolean inLoop;

  /** Whether what is compiled is compared with another field, as in {@code id == data.chosen}. */
  private boolean againstField;

  Compiler(Vocabulary vocabulary, UsedNames names) {
    this.vocabulary = vocabulary;
    this.names = names;
  }

  ExpressionNode compile(SpelNode node) {
    return names.resolved(start(node)).metered();
  }

  private ExpressionNode start(SpelNode node) {
    if (node instanceof CompoundExpression) {
      ExpressionNode path = start(node.getChild(0));
      for (int i = 1; i < node.getChildCount(); i++) {
        path = step(path, node.getChild(i));
      }
      return path;
    }
    if (node instanceof PropertyOrFieldReference field) {
      return bareName(field.getName());
    }
    if (node instanceof Indexer
        || node instanceof MethodReference
        || node instanceof Selection
        || node instanceof Projection) {
      return step(inLoop ? ELEMENT : UsedNames.ROOT, node);
    }
    if (node instanceof Literal literal) {
      return new ExpressionNode.Constant(value(literal));
    }
    if (node instanceof VariableReference) {
      return variable(node.toStringAST());
    }
    if (node instanceof FunctionReference) {
      String name = node.toStringAST().substring(1, node.toStringAST().indexOf('('));
      return Functions.call(name, children(node), vocabulary);
    }
    if (node instanceof Operator operator) {
      return operation(operator);
    }
    if (node instanceof OperatorNot || node instanceof Ternary || node instanceof Elvis) {
      return Operators.choice(children(node));
    }
    if (node instanceof InlineList) {
      return Operators.list(children(node));
    }
    if (node instanceof InlineMap) {
      return Operators.object(pairs(node));
    }
    throw refused(node);
  }

  private ExpressionNode step(ExpressionNode from, SpelNode step) {
    String field = fieldName(step);
    if (field != null) {
      return names.member(from, field);
    }
    ExpressionNode target = names.resolved(from).metered();
    if (step instanceof Indexer) {
      ExpressionNode index = compile(step.getChild(0));
      return e ->
          Containers.index(
              target.evaluate(e), index.evaluate(e), index instanceof ExpressionNode.Constant, e);
    }
    if (step instanceof MethodReference method) {
      List<ExpressionNode> arguments = operands(step, true);
      return Methods.call(target, method.getName(), arguments);
    }
    if (step instanceof Selection || step instanceof Projection) {
      return loop(target, step);
    }
    throw refused(step);
  }

  /** The name in {@code .name} or {@code ['name']}. */
  static @Nullable String fieldName(SpelNode step) {
    if (step instanceof Indexer && step.getChild(0) instanceof StringLiteral literal) {
      return String.valueOf(literal.getLiteralValue().getValue());
    }
    return step instanceof PropertyOrFieldReference field ? field.getName() : null;
  }

  private ExpressionNode loop(ExpressionNode target, SpelNode step) {
    boolean wasInLoop = inLoop;
    boolean wasAgainstField = againstField;
    inLoop = true;
    againstField = false;
    Comprehension loop = new Comprehension(target, compile(step.getChild(0)), step.getChild(0));
    inLoop = wasInLoop;
    againstField = wasAgainstField;
    String written = step.toStringAST();
    char which = written.charAt(written.indexOf('[') - 1);
    return step instanceof Projection
        ? loop::project
        : evaluation -> loop.select(which, evaluation);
  }

  private ExpressionNode bareName(String name) {
    if (!inLoop) {
      return name.equals(Vocabulary.ROOT) ? UsedNames.ROOT : names.name(name);
    }
    if (!againstField || !(vocabulary.names.contains(name) || name.equals(Vocabulary.ROOT))) {
      return evaluation -> Containers.member(evaluation.element, name, evaluation);
    }
    return evaluation -> {
      if (evaluation.element instanceof Map<?, ?> element && element.containsKey(name)) {
        return Values.of(element.get(name));
      }
      throw new InvalidInputException(
          "an element has no \"%s\"; inside [ ], write #root%s for the outer one, or #this.%1$s"
              .formatted(name, name.equals(Vocabulary.ROOT) ? "" : "." + name));
    };
  }

  private ExpressionNode variable(String written) {
    return switch (written) {
      case "#input" ->
          names.name(vocabulary.names.contains("data") ? "data" : vocabulary.names.get(0));
      case "#root" -> UsedNames.ROOT;
      case "#this" -> inLoop ? ELEMENT : UsedNames.ROOT;
      default ->
          throw new InvalidInputException(
              "unknown \""
                  + written
                  + "\"; there are #input, #root, #this and functions such as #number(x)");
    };
  }

  private ExpressionNode operation(Operator node) {
    String operator = node.getOperatorName();
    if (List.of("++", "--", "instanceof").contains(operator)) {
      throw refused(node);
    }
    boolean betweenFields =
        Mistakes.COMPARISONS.contains(operator)
            && !(node.getChild(0) instanceof Literal || node.getChild(1) instanceof Literal);
    return Operators.of(operator, operands(node, betweenFields));
  }

  private List<ExpressionNode> operands(SpelNode node, boolean fields) {
    boolean before = againstField;
    againstField |= fields;
    List<ExpressionNode> operands = children(node);
    againstField = before;
    return operands;
  }

  private List<Map.Entry<ExpressionNode, ExpressionNode>> pairs(SpelNode node) {
    List<Map.Entry<ExpressionNode, ExpressionNode>> pairs = new ArrayList<>();
    for (int i = 0; i < node.getChildCount(); i += 2) {
      ExpressionNode name =
          node.getChild(i) instanceof PropertyOrFieldReference bare
              ? new ExpressionNode.Constant(bare.getName())
              : compile(node.getChild(i));
      pairs.add(Map.entry(name, compile(node.getChild(i + 1))));
    }
    return pairs;
  }

  private List<ExpressionNode> children(SpelNode node) {
    return IntStream.range(0, node.getChildCount())
        .mapToObj(node::getChild)
        .map(this::compile)
        .toList();
  }

  private static @Nullable Object value(Literal literal) {
    Object value = literal.getLiteralValue().getValue();
    return value instanceof Double || value instanceof Float
        ? new BigDecimal(value.toString())
        : Values.of(value);
  }

  private static InvalidInputException refused(SpelNode node) {
    return new InvalidInputException(
        node instanceof Assign
            ? "expressions are read-only; compare with =="
            : "\"" + node.toStringAST() + "\" is not allowed: expressions only read the event");
  }
}
