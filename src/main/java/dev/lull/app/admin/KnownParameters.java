package dev.lull.app.admin;

import dev.lull.support.http.Problem;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Refuses a call that would change something if it has a parameter that it cannot use. Ignoring a
 * misspelt or empty {@code event} would discard every dead letter, and ignoring {@code dry_run}
 * would erase.
 */
final class KnownParameters implements HandlerInterceptor {

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    String query = request.getQueryString();
    if (query == null
        || request.getMethod().equals("GET")
        || !(handler instanceof HandlerMethod call)) {
      return true;
    }
    List<String> known = parametersOf(call);
    var given = UriComponentsBuilder.newInstance().query(query).build().getQueryParams();
    for (String name : given.keySet()) {
      if (!known.contains(name)) {
        throw new Problem(
            400,
            "this call has no parameter \""
                + Text.brief(name, 100)
                + "\""
                + (known.isEmpty() ? "" : Spelling.suggest(name, known)));
      }
      if (!StringUtils.hasLength(given.getFirst(name))) {
        throw new Problem(400, "the parameter " + name + " has no value");
      }
    }
    return true;
  }

  private static List<String> parametersOf(HandlerMethod call) {
    List<String> names = new ArrayList<>();
    for (Parameter parameter : call.getMethod().getParameters()) {
      RequestParam declared = parameter.getAnnotation(RequestParam.class);
      if (declared != null) {
        names.add(declared.value().isEmpty() ? parameter.getName() : declared.value());
      }
    }
    return names;
  }
}
