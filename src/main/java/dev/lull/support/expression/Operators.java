package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operators, and lists and objects that are written out. */
final class Operators {

  private Operators() {}

  static ExpressionNode of(String operator, List<ExpressionNode> operands) {
    if (operands.size() == 1) {
      return of(
          operator.equals("-") ? "-" : "*",
          List.of(new ExpressionNode.Constant(operator.equals("-") ? 0L : 1L), operands.get(0)));
    }
    ExpressionNode left = operands.get(0);
    ExpressionNode right = operands.get(1);
    return folded(operands, binary(operator, left, right));
  }

  private static ExpressionNode binary(String operator, ExpressionNode left, ExpressionNode right) {
    return switch (operator) {
      case "and" -> e -> Values.isTrue(left.evaluate(e)) && Values.isTrue(right.evaluate(e));
      case "or" -> e -> Values.isTrue(left.evaluate(e)) || Values.isTrue(right.evaluate(e));
      case "==" -> e -> Values.same(plain(left, e), plain(right, e), e.budget);
      case "!=" -> e -> !Values.same(plain(left, e), plain(right, e), e.budget);
      case "<" -> e -> ordered(plain(left, e), plain(right, e), order -> order < 0, e);
      case "<=" -> e -> ordered(plain(left, e), plain(right, e), order -> order <= 0, e);
      case ">" -> e -> ordered(plain(left, e), plain(right, e), order -> order > 0, e);
      case ">=" -> e -> ordered(plain(left, e), plain(right, e), order -> order >= 0, e);
      case "between" -> e -> between(plain(left, e), Values.list(right.evaluate(e)), e);
      case "matches" -> matches(left, new Regex(right));
      case "+" -> e -> Arithmetic.plus(plain(left, e), plain(right, e), e.budget);
      default -> e -> Arithmetic.apply(operator, left.evaluate(e), right.evaluate(e), e.budget);
    };
  }

  /** By the number of operands: {@code !a}, {@code a ?: b} or {@code a ? b : c}. */
  static ExpressionNode choice(List<ExpressionNode> operands) {
    ExpressionNode first = operands.get(0);
    if (operands.size() == 1) {
      return e -> !Values.isTrue(first.evaluate(e));
    }
    ExpressionNode second = operands.get(1);
    if (operands.size() == 2) {
      return e -> {
        Object value = first.evaluate(e);
        return value == null || "".equals(value) ? second.evaluate(e) : value;
      };
    }
    ExpressionNode third = operands.get(2);
    return e -> Values.isTrue(first.evaluate(e)) ? second.evaluate(e) : third.evaluate(e);
  }

  static ExpressionNode list(List<ExpressionNode> elements) {
    return folded(
        elements,
        evaluation -> {
          BoundedList list = new BoundedList();
          elements.forEach(element -> list.append(plain(element, evaluation), evaluation.budget));
          return list;
        });
  }

  static ExpressionNode object(List<Map.Entry<ExpressionNode, ExpressionNode>> members) {
    return folded(
        members.stream().flatMap(member -> Stream.of(member.getKey(), member.getValue())).toList(),
        newObject(members));
  }

  private static ExpressionNode newObject(List<Map.Entry<ExpressionNode, ExpressionNode>> members) {
    return evaluation -> {
      Map<String, @Nullable Object> object = new LinkedHashMap<>();
      long size = 0;
      for (Map.Entry<ExpressionNode, ExpressionNode> member : members) {
        Object name = member.getKey().evaluate(evaluation);
        if (name == null) {
          throw new InvalidInputException("the name of a member is null");
        }
        Object value = plain(member.getValue(), evaluation);
        size += Values.size(name) + Values.size(value);
        evaluation.budget.checkSize(size);
        object.put(Values.text(name), value);
      }
      return object;
    };
  }

  /** Evaluates a node whose operands are all constant once, as it is compiled. */
  private static ExpressionNode folded(List<ExpressionNode> operands, ExpressionNode node) {
    return ExpressionNode.areConstant(operands)
        ? new ExpressionNode.Constant(node.evaluate(new Evaluation(name -> null, List.of())))
        : node;
  }

  private static ExpressionNode matches(ExpressionNode text, Regex regex) {
    return evaluation -> {
      Object value = text.evaluate(evaluation);
      if (value instanceof List || value instanceof Map) {
        throw Values.expected("text before \"matches\"", value);
      }
      return value != null && regex.matches(Values.text(value), evaluation.budget);
    };
  }

  /** Every ordering with null is false. */
  private static boolean ordered(
      @Nullable Object left, @Nullable Object right, IntPredicate wanted, Evaluation evaluation) {
    return left != null
        && right != null
        && wanted.test(Values.order(left, right, evaluation.budget));
  }

  private static boolean between(@Nullable Object value, List<?> ends, Evaluation evaluation) {
    if (ends.size() != 2) {
      throw new InvalidInputException("\"between\" takes a list of two, as in {1, 5}");
    }
    return ordered(value, Values.of(ends.get(0)), order -> order >= 0, evaluation)
        && ordered(value, Values.of(ends.get(1)), order -> order <= 0, evaluation);
  }

  private static @Nullable Object plain(ExpressionNode node, Evaluation evaluation) {
    return Values.plain(node.evaluate(evaluation));
  }
}
