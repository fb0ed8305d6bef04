package dev.lull.support.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that an expression or template may start from, and the functions added for it. */
public final class Vocabulary {

  /**
   * The name of the whole scope. If a scope has no value for it, it is an object of all the names.
   */
  static final String ROOT = "root";

  final List<String> names;

  final Map<String, Added> functions;
  private final boolean isList;

  /** A function of the caller's. It fails by throwing an {@code InvalidInputException}. */
  @FunctionalInterface
  public interface Function {
    @Nullable Object apply(Expression.Scope scope, List<?> arguments);
  }

  record Added(int arguments, Function function) {}

  private Vocabulary(List<String> names, boolean isList, Map<String, Added> functions) {
    this.names = names;
    this.isList = isList;
    this.functions = functions;
  }

  public static Vocabulary of(List<String> names) {
    return new Vocabulary(names, false, Map.of());
  }

  /** For a {@code root} that is a list, each element of which has these names. */
  public static Vocabulary ofList(List<String> names) {
    return new Vocabulary(names, true, Map.of());
  }

  /** Whether the root is a list, and the names are those of its elements. */
  public boolean isList() {
    return isList;
  }

  /** The same, and {@code #name(...)} with this many arguments. */
  public Vocabulary with(String name, int arguments, Function function) {
    Map<String, Added> more = new HashMap<>(functions);
    more.put(name, new Added(arguments, function));
    return new Vocabulary(names, isList, more);
  }
}
