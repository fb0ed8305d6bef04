package dev.lull.app.admin;

import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.validation.Validator;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * The admin API's controllers. The router identifies the caller, and {@link RoleCheck} checks the
 * role.
 */
@Configuration(proxyBeanMethods = false)
@Import({
  StatusApi.class,
  ReloadApi.class,
  ActivityApi.class,
  PendingApi.class,
  QuarantineApi.class,
  WatchesApi.class,
  EventsApi.class,
  HistoryApi.class,
  RefusedApi.class,
  SourcesApi.class,
  SinksApi.class,
  PlaygroundApi.class,
  TeamApi.class,
  MonitorView.class,
  Repositories.class,
  BodyLimit.class,
  ApiErrors.class,
  ApiDescription.class
})
public class AdminApi {

  /** The Spring properties that the admin API needs. */
  public static final Map<String, Object> PROPERTIES =
      Map.of(
          "spring.jackson.property-naming-strategy",
          "SNAKE_CASE",
          "spring.jackson.datatype.enum.write-enums-to-lowercase",
          true,
          "spring.jackson.deserialization.fail-on-unknown-properties",
          true,
          "spring.web.resources.add-mappings",
          false,
          "springdoc.api-docs.path",
          "/api/openapi.json",
          "springdoc.default-produces-media-type",
          "application/json");

  @Bean
  WebMvcConfigurer checks() {
    return new WebMvcConfigurer() {
      @Override
      public void addInterceptors(InterceptorRegistry checks) {
        checks.addInterceptor(new RoleCheck());
        checks.addInterceptor(new KnownParameters());
      }

      /** Spring would otherwise start Hibernate Validator, which only springdoc brings along. */
      @Override
      public Validator getValidator() {
        return Validator.forType(Void.class, (nothing, errors) -> {});
      }
    };
  }
}
