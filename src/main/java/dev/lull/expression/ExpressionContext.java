package dev.lull.expression;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.DataBindingMethodResolver;
import org.springframework.expression.spel.support.StandardOperatorOverloader;
import org.springframework.expression.spel.support.StandardTypeComparator;
import org.springframework.expression.spel.support.StandardTypeConverter;

/** One evaluation of an {@link Expression}: its root, and all that it may reach. */
final class ExpressionContext implements EvaluationContext {

  static final TypeComparator COMPARATOR = new StandardTypeComparator();

  private static final List<PropertyAccessor> FIELDS = List.of(new Fields());
  private static final List<MethodResolver> METHODS =
      List.of(DataBindingMethodResolver.forInstanceMethodInvocation());
  private static final TypeConverter CONVERTER = new NullIsFalse();
  private static final OperatorOverloader NO_OVERLOADS = new StandardOperatorOverloader();
  private static final Map<String, Method> FUNCTIONS =
      Arrays.stream(ExpressionFunctions.class.getDeclaredMethods())
          .collect(Collectors.toMap(Method::getName, method -> method));

  private final TypedValue root;
  private boolean missedField;

  ExpressionContext(Expression.Scope scope) {
    this.root = new TypedValue(scope);
  }

  void noteMissedField() {
    missedField = true;
  }

  boolean missedField() {
    return missedField;
  }

  @Override
  public TypedValue getRootObject() {
    return root;
  }

  @Override
  public List<PropertyAccessor> getPropertyAccessors() {
    return FIELDS;
  }

  @Override
  public List<MethodResolver> getMethodResolvers() {
    return METHODS;
  }

  @Override
  public @Nullable BeanResolver getBeanResolver() {
    return null;
  }

  @Override
  public TypeLocator getTypeLocator() {
    throw new UnsupportedOperationException("expressions have no types");
  }

  @Override
  public TypeConverter getTypeConverter() {
    return CONVERTER;
  }

  @Override
  public TypeComparator getTypeComparator() {
    return COMPARATOR;
  }

  @Override
  public OperatorOverloader getOperatorOverloader() {
    return NO_OVERLOADS;
  }

  @Override
  public void setVariable(String name, @Nullable Object value) {
    throw new UnsupportedOperationException("expressions are read-only");
  }

  @Override
  public @Nullable Object lookupVariable(String name) {
    return name.equals("context") ? this : FUNCTIONS.get(name);
  }

  /** Reads any name from anything, so that a missing field is null and no getter is reached. */
  private static final class Fields implements PropertyAccessor {
    @Override
    public Class<?> @Nullable [] getSpecificTargetClasses() {
      return null;
    }

    @Override
    public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
      return true;
    }

    @Override
    public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
      return new TypedValue(ExpressionFunctions.at((ExpressionContext) context, target, name));
    }

    @Override
    public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
      return false;
    }

    @Override
    public void write(
        EvaluationContext context, @Nullable Object target, String name, @Nullable Object value) {
      throw new UnsupportedOperationException("expressions are read-only");
    }
  }

  /** Lets a missing flag stand in {@code and}, {@code or}, {@code !} and {@code ?:}. */
  private static final class NullIsFalse extends StandardTypeConverter {
    @Override
    public @Nullable Object convertValue(
        @Nullable Object value, @Nullable TypeDescriptor from, TypeDescriptor to) {
      if (value == null && to.getObjectType() == Boolean.class) {
        return false;
      }
      return to.getType() == Object.class ? value : super.convertValue(value, from, to);
    }
  }
}
