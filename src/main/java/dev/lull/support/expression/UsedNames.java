package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names of its scope at which one expression starts, checked and numbered as it is compiled.
 */
final class UsedNames {
  static final ExpressionNode ROOT = new Root();

  private final Vocabulary vocabulary;
  private final List<String> names = new ArrayList<>();
  private final Set<String> members = new HashSet<>();

  UsedNames(Vocabulary vocabulary) {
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

  /** The step from a value to one of its fields. */
  ExpressionNode member(ExpressionNode from, String field) {
    if (from instanceof Name name) {
      members.add(name.name() + "." + field);
      Mistakes.checkMember(name.name(), field);
    }
    return from instanceof Root ? name(field) : new Field(from, field);
  }

  ExpressionNode name(String name) {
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
  ExpressionNode resolved(ExpressionNode node) {
    if (!(node instanceof Root)) {
      return node;
    }
    int index = indexOf(Vocabulary.ROOT);
    if (vocabulary.isList()) {
      return evaluation -> evaluation.name(index);
    }
    ExpressionNode fromNames =
        Operators.object(
            vocabulary.names.stream()
                .map(
                    name ->
                        Map.<ExpressionNode, ExpressionNode>entry(
                            new ExpressionNode.Constant(name), name(name)))
                .toList());
    return e -> e.name(index) == null ? fromNames.evaluate(e) : e.name(index);
  }

  private record Name(String name, int index) implements ExpressionNode {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      Object value = evaluation.name(index);
      evaluation.missedField |= value == null;
      return value;
    }

    @Override
    public boolean makesNothing() {
      return true;
    }
  }

  private record Field(ExpressionNode from, String name) implements ExpressionNode {
    @Override
    public @Nullable Object evaluate(Evaluation evaluation) {
      return Containers.member(from.evaluate(evaluation), name, evaluation);
    }

    @Override
    public boolean makesNothing() {
      return from.makesNothing();
    }
  }

  /** Stands for the scope until the next step says which of its names is wanted. */
  private static final class Root implements ExpressionNode {
    @Override
    public Object evaluate(Evaluation evaluation) {
      throw new IllegalStateException("the root was not resolved");
    }
  }
}
