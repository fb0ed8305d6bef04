package dev.lull.support.http.client;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code success_when} of a webhook or a poll, which says whether an answer is a success. */
public final class SuccessWhen {

  public static final Key<Setting> KEY =
      Key.of(
          "success_when",
          Kind.TEXT.unread(),
          "A condition on response.status, response.headers and response.body. By default, a 2xx.");

  private final @Nullable Expression condition;

  /** The condition may use these names beside {@code response}. */
  public SuccessWhen(Section section, List<String> otherNames) {
    List<String> names = Stream.concat(Stream.of("response"), otherNames.stream()).toList();
    this.condition = section.find(KEY).map(text -> text.expression(names)).orElse(null);
  }

  public boolean readsBody() {
    return condition != null && condition.uses("response", "body");
  }

  /** Throws an {@code InvalidInputException} if the condition fails, or the body cannot be read. */
  public boolean holds(Response response, Supplier<Json> body, Expression.Scope others) {
    // A condition that ignores the status needs a 2xx too, or a proxy's 502 might pass it.
    if (condition == null || !(response.isSuccess() || condition.uses("response", "status"))) {
      return response.isSuccess();
    }
    Map<String, Object> fields = new HashMap<>();
    fields.put("status", response.status());
    fields.put("headers", response.headers());
    if (readsBody()) {
      fields.put("body", body.get());
    }
    return condition.holds(name -> name.equals("response") ? fields : others.get(name));
  }

  /** The status of an answer that was no success, and why not if the status alone does not say. */
  public static String describeFailure(Response response) {
    return response.summary() + (response.isSuccess() ? ", but success_when does not hold" : "");
  }
}
