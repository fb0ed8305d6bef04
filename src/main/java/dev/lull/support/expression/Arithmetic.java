package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** Arithmetic in decimal, which neither overflows nor makes 0.30000000000000004 of money. */
final class Arithmetic {

  private static final int MAX_DIGITS = 1000;

  private Arithmetic() {}

  /** Plain SpEL would join in the word "null", and so give unrelated events one id or key. */
  static @Nullable Object plus(@Nullable Object left, @Nullable Object right, Budget budget) {
    if (left == null || right == null) {
      return null;
    }
    if (left instanceof Number && right instanceof Number) {
      return apply("+", left, right, budget);
    }
    if (!(left instanceof String) && !(right instanceof String)) {
      throw new InvalidInputException(
          "cannot add " + Values.kind(left) + " and " + Values.kind(right));
    }
    return concat(Values.text(left), Values.text(right), budget);
  }

  static String concat(String first, String second, Budget budget) {
    budget.make((long) first.length() + second.length());
    return first.concat(second);
  }

  static Number apply(
      String operator, @Nullable Object left, @Nullable Object right, Budget budget) {
    BigDecimal a = decimal(left);
    BigDecimal b = decimal(right);
    if (b.signum() == 0 && (operator.equals("/") || operator.equals("%"))) {
      throw new InvalidInputException("division by zero");
    }
    BigDecimal result =
        switch (operator) {
          case "+" -> a.add(b);
          case "-" -> a.subtract(b);
          case "*" -> a.multiply(b);
          case "%" -> a.remainder(b);
          case "/" ->
              left instanceof Long && right instanceof Long
                  ? a.divideToIntegralValue(b)
                  : a.divide(b, MathContext.DECIMAL64);
          default -> power(a, b);
        };
    if (result.precision() > MAX_DIGITS || Math.abs(result.scale()) > MAX_DIGITS) {
      throw tooLong();
    }
    budget.spend(a.precision() + b.precision() + result.precision());
    if (left instanceof Long && right instanceof Long && result.scale() <= 0) {
      return whole(result);
    }
    return result.scale() < 0 ? result.setScale(0) : result;
  }

  static int compare(Number left, Number right) {
    if (left instanceof Long a && right instanceof Long b) {
      return a.compareTo(b);
    }
    return isExact(left) && isExact(right)
        ? decimal(left).compareTo(decimal(right))
        : Double.compare(left.doubleValue(), right.doubleValue());
  }

  /** The number without its fraction. */
  static Number whole(BigDecimal number) {
    var whole = number.toBigInteger();
    return whole.bitLength() < Long.SIZE ? Long.valueOf(whole.longValue()) : new BigDecimal(whole);
  }

  static BigDecimal decimal(@Nullable Object value) {
    if (value instanceof BigDecimal exact) {
      return exact;
    }
    if (value instanceof Long whole) {
      return BigDecimal.valueOf(whole);
    }
    if (!(value instanceof Number number)) {
      throw new InvalidInputException(
          "cannot calculate with "
              + Values.kind(value)
              + (value instanceof String ? "; #number(x) reads a number from text" : ""));
    }
    if (!Double.isFinite(number.doubleValue())) {
      throw tooLong();
    }
    return BigDecimal.valueOf(number.doubleValue());
  }

  private static boolean isExact(Number number) {
    return number instanceof Long || number instanceof BigDecimal;
  }

  private static BigDecimal power(BigDecimal base, BigDecimal exponent) {
    double times = exponent.doubleValue();
    boolean exact =
        times >= 0 && times == Math.rint(times) && times * base.precision() <= 2 * MAX_DIGITS;
    return exact ? base.pow((int) times) : decimal(Math.pow(base.doubleValue(), times));
  }

  private static InvalidInputException tooLong() {
    return new InvalidInputException(
        "a number is not real, or has more than " + MAX_DIGITS + " digits");
  }
}
