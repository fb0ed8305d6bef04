package dev.lull.expression;

import dev.lull.text.InvalidInputException;
import dev.lull.text.Spelling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private static final Node ELEMENT = evaluation -> evaluation.element;

  private final Vocabulary vocabulary;
  private final List<String> names = new ArrayList<>();
  private final Set<String> members = new HashSet<>();
  private final Node root = new Root();

  /** Inside a selection or projection, a bare name is a field of the element. */
  private boolean inLoop;

  /** Whether what is compiled is compared with another field, as in {@code id == data.chosen}. */
  private boolean againstField;

  private boolean cheap = true;

  Compiler(Vocabulary vocabulary) {
    this.vocabulary = vocabulary;
  }

  /** The names that were used, in the order in which an {@link Evaluation} keeps their values. */
  List<String> names() {
    return List.copyOf(names);
  }

  /** The first two steps of each path that starts at a name, such as "response.status". */
  Set<String> members() {
    return Set.copyOf(members);
  }

  boolean isCheap() {
    return cheap;
  }

  Node compile(SpelNode node) {
    return resolved(start(node));
  }

  private Node start(SpelNode node) {
    if (node instanceof CompoundExpression) {
      Node path = start(node.getChild(0));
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
      return step(inLoop ? ELEMENT : root, node);
    }
    if (node instanceof Literal literal) {
      return new Node.Constant(value(literal));
    }
    if (node instanceof VariableReference) {
      return variable(node.toStringAST());
    }
    if (node instanceof FunctionReference) {
      String name = node.toStringAST().substring(1, node.toStringAST().indexOf('('));
      cheap &= !name.equals("join");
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

  private Node step(Node from, SpelNode step) {
    String field = fieldName(step);
    if (field != null) {
      if (from instanceof Name name) {
        members.add(name.name() + "." + field);
        Mistakes.checkMember(name.name(), field);
      }
      return from instanceof Root
          ? name(field)
          : evaluation -> Containers.member(from.evaluate(evaluation), field, evaluation);
    }
    Node target = resolved(from);
    if (step instanceof Indexer) {
      Node index = compile(step.getChild(0));
      return e ->
          Containers.index(
              target.evaluate(e), index.evaluate(e), index instanceof Node.Constant, e);
    }
    if (step instanceof MethodReference method) {
      List<Node> arguments = operands(step, true);
      cheap &= Methods.isCheap(target, method.getName(), arguments);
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

  private Node loop(Node target, SpelNode step) {
    boolean wasInLoop = inLoop;
    boolean wasAgainstField = againstField;
    cheap = false;
    inLoop = true;
    againstField = false;
    Loop loop = new Loop(target, compile(step.getChild(0)), step.getChild(0));
    inLoop = wasInLoop;
    againstField = wasAgainstField;
    String written = step.toStringAST();
    char which = written.charAt(written.indexOf('[') - 1);
    return step instanceof Projection
        ? loop::project
        : evaluation -> loop.select(which, evaluation);
  }

  private Node bareName(String name) {
    if (!inLoop) {
      return name.equals(Vocabulary.ROOT) ? root : name(name);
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

  private Node variable(String written) {
    return switch (written) {
      case "#input" -> name(vocabulary.names.contains("data") ? "data" : vocabulary.names.get(0));
      case "#root" -> root;
      case "#this" -> inLoop ? ELEMENT : root;
      default ->
          throw new InvalidInputException(
              "unknown \""
                  + written
                  + "\"; there are #input, #root, #this and functions such as #number(x)");
    };
  }

  private Node name(String name) {
    if (vocabulary.isList()) {
      throw new InvalidInputException(
          "root is a list here; write root[0].%1$s for the first, or root.![%1$s] for all"
              .formatted(name));
    }
    if (!vocabulary.names.contains(name)) {
      throw new InvalidInputException(
          "unknown name \"%s\" (write text as \"'%s'\", and a field with a dash as data['a-b'])%s"
              .formatted(name, name, Spelling.suggest(name, vocabulary.names)));
    }
    return new Name(name, indexOf(name));
  }

  private int indexOf(String name) {
    if (!names.contains(name)) {
      names.add(name);
    }
    return names.indexOf(name);
  }

  /** The root is put together only where it is wanted whole. */
  private Node resolved(Node node) {
    if (!(node instanceof Root)) {
      return node;
    }
    int index = indexOf(Vocabulary.ROOT);
    if (vocabulary.isList()) {
      return evaluation -> evaluation.name(index);
    }
    Node fromNames =
        Operators.object(
            vocabulary.names.stream()
                .map(name -> Map.<Node, Node>entry(new Node.Constant(name), name(name)))
                .toList());
    return e -> e.name(index) == null ? fromNames.evaluate(e) : e.name(index);
  }

  private Node operation(Operator node) {
    String operator = node.getOperatorName();
    if (List.of("++", "--", "instanceof").contains(operator)) {
      throw refused(node);
    }
    cheap &= !operator.equals("matches");
    boolean betweenFields =
        Mistakes.COMPARISONS.contains(operator)
            && !(node.getChild(0) instanceof Literal || node.getChild(1) instanceof Literal);
    return Operators.of(operator, operands(node, betweenFields));
  }

  private List<Node> operands(SpelNode node, boolean fields) {
    boolean before = againstField;
    againstField |= fields;
    List<Node> operands = children(node);
    againstField = before;
    return operands;
  }

  private List<Map.Entry<Node, Node>> pairs(SpelNode node) {
    List<Map.Entry<Node, Node>> pairs = new ArrayList<>();
    for (int i = 0; i < node.getChildCount(); i += 2) {
      Node name =
          node.getChild(i) instanceof PropertyOrFieldReference bare
              ? new Node.Constant(bare.getName())
              : compile(node.getChild(i));
      pairs.add(Map.entry(name, compile(node.getChild(i + 1))));
    }
    return pairs;
  }

  private List<Node> children(SpelNode node) {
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

  private record Name(String name, int index) implements Node {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      Object value = evaluation.name(index);
      evaluation.missedField |= value == null;
      return value;
    }
  }

  /** Stands for the scope until the next step says which of its names is wanted. */
  private static final class Root implements Node {
    @Override
    public Object evaluate(Evaluation evaluation) {
      throw new IllegalStateException("the root was not resolved");
    }
  }
}
