package dev.lull.app.server;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.Scope;

/**
 * The Spring scope of beans that last as long as one {@link Gateway}. It takes in every controller
 * and {@code @Bean} of Lull's, so that none can be left holding a gateway that has been replaced.
 */
final class GatewayScope implements Scope, BeanFactoryPostProcessor {

  private static final String NAME = "gateway";

  private volatile Map<String, Object> beans = new HashMap<>();

  /** Has each bean made anew at its next use. One that is being made stays in the old map. */
  void clear() {
    beans = new HashMap<>();
  }

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
    factory.registerScope(NAME, this);
    for (String name : factory.getBeanDefinitionNames()) {
      if (factory.getBeanDefinition(name) instanceof AnnotatedBeanDefinition bean
          && bean.getMetadata().getClassName().startsWith("dev.lull.")) {
        bean.setScope(NAME);
      }
    }
  }

  @Override
  public synchronized Object get(String name, ObjectFactory<?> factory) {
    Map<String, Object> current = beans;
    // Making one bean gets others, which computeIfAbsent does not allow.
    Object bean = current.get(name);
    if (bean == null) {
      bean = factory.getObject();
      current.put(name, bean);
    }
    return bean;
  }

  @Override
  public synchronized @Nullable Object remove(String name) {
    return beans.remove(name);
  }

  @Override
  public void registerDestructionCallback(String name, Runnable callback) {
    // The gateway closes its own parts.
  }
}
