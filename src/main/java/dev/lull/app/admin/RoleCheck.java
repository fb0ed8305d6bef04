package dev.lull.app.admin;

import dev.lull.support.config.Role;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springdoc.webmvc.api.OpenApiResource;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/**
 * Holds each call to the role that its controller method {@link Requires}, before it reads input.
 */
final class RoleCheck implements HandlerInterceptor {

  static Role roleOf(Object handler) {
    if (!(handler instanceof HandlerMethod call)) {
      return Role.ADMIN;
    }
    Requires declared = call.getMethodAnnotation(Requires.class);
    if (declared != null) {
      return declared.value();
    }
    return OpenApiResource.class.isAssignableFrom(call.getBeanType()) ? Role.MONITOR : Role.ADMIN;
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    Caller caller = (Caller) request.getAttribute(Caller.ATTRIBUTE);
    AdminAccess.authorize(caller, roleOf(handler), request.getMethod(), request.getRequestURI());
    return true;
  }
}
