package dev.lull.app.admin;

import dev.lull.support.config.Role;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes event data out of what a monitor is answered. Any text may quote an event, as errors and
 * receivers' answers do, so each becomes null unless its field is listed here. A field that is
 * added to the status is therefore hidden until someone decides otherwise.
 */
@RestControllerAdvice
class MonitorView implements ResponseBodyAdvice<Object> {

  /** The fields whose text is a time, an id of Lull's own, or comes from the configuration. */
  private static final Pattern SHOWN =
      Pattern.compile(
          "now|from|at|since|\\w+_(at|since|until)|id|bound|version|host|name|role|kind|state|type"
              + "|source|rule|part|path|target|filter|description|strategy");

  private final JsonMapper mapper;

  MonitorView(JsonMapper mapper) {
    this.mapper = mapper;
  }

  @Override
  public boolean supports(
      MethodParameter returned, Class<? extends HttpMessageConverter<?>> converter) {
    return returned.hasMethodAnnotation(Requires.class);
  }

  @Override
  public @Nullable Object beforeBodyWrite(
      @Nullable Object body,
      MethodParameter returned,
      MediaType type,
      Class<? extends HttpMessageConverter<?>> converter,
      ServerHttpRequest request,
      ServerHttpResponse response) {
    if (request.getAttributes().get(Caller.ATTRIBUTE) instanceof Caller caller
        && caller.role().includes(Role.VIEWER)) {
      return body;
    }
    JsonNode tree = mapper.valueToTree(body);
    hideTexts(tree);
    return tree;
  }

  private static void hideTexts(JsonNode node) {
    if (node instanceof ObjectNode object) {
      for (String field : List.copyOf(object.propertyNames())) {
        JsonNode value = object.get(field);
        if (value.isString() && !SHOWN.matcher(field).matches()) {
          object.putNull(field);
        } else if (field.equals("to_copy")
            || (value.path(0).isString() && !field.equals("nodes"))) {
          object.putArray(field);
        }
      }
    }
    node.values().forEach(MonitorView::hideTexts);
  }
}
