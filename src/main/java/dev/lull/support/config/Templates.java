package dev.lull.support.config;

import dev.lull.support.expression.JsonTemplate;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads templates from settings, so that a mistake in one is reported with its line. */
public final class Templates {

  private Templates() {}

  public static Template text(Setting setting, Vocabulary vocabulary) {
    return setting.as(text -> new Template(text, vocabulary));
  }

  /** Any YAML, in which each string is a template. */
  public static JsonTemplate tree(Setting setting, Vocabulary vocabulary) {
    if (setting.isList()) {
      return JsonTemplate.list(
          setting.list().stream().map(element -> tree(element, vocabulary)).toList());
    }
    if (setting.isMap()) {
      Map<String, JsonTemplate> members = new LinkedHashMap<>();
      setting
          .entries()
          .forEach((name, value) -> members.put(fixed(name, value), tree(value, vocabulary)));
      return JsonTemplate.object(members);
    }
    Json constant = setting.json();
    return constant.isString() ? text(setting, vocabulary)::value : scope -> constant;
  }

  private static String fixed(String name, Setting value) {
    if (name.contains("#{") || name.matches("(?s).*[#$]root\\..*")) {
      throw value.error(
          "placeholders are filled in values, not in names; for a name from the event write \"#{ {#root.entity_id: data} }\"");
    }
    return name;
  }
}
