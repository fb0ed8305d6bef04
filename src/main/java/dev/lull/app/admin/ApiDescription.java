package dev.lull.app.admin;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import io.swagger.v3.core.jackson.ModelResolver;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springdoc.core.customizers.PropertyCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** {@code /api/openapi.json}, which springdoc makes from the controllers. */
@Configuration(proxyBeanMethods = false)
class ApiDescription {

  private static final String RESOURCE = "openApiResource";

  /**
   * Springdoc creates its beans at start-up. This defers them until the description is first
   * requested, so that a start loads some thousand fewer classes.
   */
  @Bean
  static BeanFactoryPostProcessor describeOnlyWhenAsked() {
    return beans -> {
      List<String> deferred = new ArrayList<>();
      for (String name : beans.getBeanDefinitionNames()) {
        BeanDefinition bean = beans.getBeanDefinition(name);
        if (bean instanceof AnnotatedBeanDefinition annotated
            && annotated.getMetadata().getClassName().startsWith("org.springdoc.")
            && !bean.isLazyInit()) {
          bean.setLazyInit(true);
          deferred.add(name);
        }
      }
      deferred.remove(RESOURCE);
      beans.getBeanDefinition(RESOURCE).setDependsOn(deferred.toArray(String[]::new));
    };
  }

  @Bean
  OpenAPI openApi() {
    SpringDocUtils.getConfig()
        .replaceWithSchema(Json.class, new Schema<>().description("Any JSON, as it was sent"));
    return new OpenAPI()
        .info(
            new Info()
                .title("Lull admin API")
                .version(Installation.version())
                .description(
                    "Errors are RFC 9457 problems. Also under /api: GET /api/stream, which is an SSE sink of every"
                        + " event, and POST /api/sources/{name}/events, which is ingest in Lull's own format."))
        .components(
            new Components()
                .addSecuritySchemes(
                    "admin_token",
                    new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer")))
        .addSecurityItem(new SecurityRequirement().addList("admin_token"));
  }

  /**
   * Springdoc reads the records with its own mapper, which must use the API's snake_case names too.
   */
  @Bean
  ModelResolver modelResolver() {
    return new ModelResolver(
            Json31.mapper().copy().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE))
        .openapi31(true);
  }

  /** Each operation names the lowest role that may call it. */
  @Bean
  OperationCustomizer roles() {
    return (operation, call) -> {
      operation.addExtension("x-role", Text.word(RoleCheck.roleOf(call)));
      return operation;
    };
  }

  /** Enumerations are written in lower case. */
  @Bean
  PropertyCustomizer lowerCaseEnums() {
    return (property, type) -> {
      if (property.getEnum() != null) {
        lowerCase(property.getEnum());
      }
      return property;
    };
  }

  @SuppressWarnings("unchecked") // The words of an enumeration are strings.
  private static void lowerCase(List<?> words) {
    ((List<String>) words).replaceAll(word -> word.toLowerCase(Locale.ROOT));
  }
}
