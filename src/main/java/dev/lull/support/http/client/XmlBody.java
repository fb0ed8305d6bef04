package dev.lull.support.http.client;

import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A payload as XML. Its elements are those that were written; a value is only ever their text. */
final class XmlBody {

  private static final String PLACEHOLDER = "\0";
  private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.:-]*");

  /**
   * The places where even an escaped value would be markup: a comment, CDATA, an entity's name, a
   * tag.
   */
  private static final Pattern MARKUP =
      Pattern.compile(
          "(?s)<!--.*?-->|<!\\[CDATA\\[.*?]]>|&[#\\w]*+\0|(<(?=[\\p{L}_/?!\0])(?:[^>'\"]++|'[^']*+'|\"[^\"]*+\")*+)");

  private XmlBody() {}

  static Function<Scope, String> read(Setting payload, Vocabulary vocabulary) {
    if (payload.json().isString()) {
      Template template = Templates.text(payload, vocabulary);
      refuseMarkup(payload, String.join(PLACEHOLDER, template.literals()));
      // A lone placeholder is the whole document, so it is not escaped.
      return scope -> template.text(scope, template.isAlone() ? Escape.PLAIN : Escape.XML);
    }
    if (!payload.isMap()
        || payload.entries().size() != 1
        || payload.entries().values().iterator().next().isList()) {
      throw payload.error(
          "XML has one outermost element; write it as {event: {id: \"#{id}\"}}, or as one string");
    }
    return content(payload, vocabulary);
  }

  /** A mapping's keys are elements, and a list repeats its element. */
  private static Function<Scope, String> content(Setting setting, Vocabulary vocabulary) {
    if (!setting.isMap()) {
      if (setting.json().isNull()) {
        return scope -> "";
      }
      Template text = Templates.text(setting, vocabulary);
      return scope -> Escape.XML.apply(text.text(scope));
    }
    List<Function<Scope, String>> parts = new ArrayList<>();
    setting
        .entries()
        .forEach(
            (name, value) -> {
              if (!NAME.matcher(name).matches()) {
                throw value.error(
                    "is not the name of an XML element; for attributes, write the payload as one string");
              }
              for (Setting item : value.isList() ? value.list() : List.of(value)) {
                Function<Scope, String> inner = content(item, vocabulary);
                parts.add(scope -> "<" + name + ">");
                parts.add(inner);
                parts.add(scope -> "</" + name + ">");
              }
            });
    return scope -> String.join("", parts.stream().map(part -> part.apply(scope)).toList());
  }

  private static void refuseMarkup(Setting payload, String text) {
    for (Matcher found = MARKUP.matcher(text); found.find(); ) {
      String markup =
          found.group(1) == null
              ? found.group()
              : found.group().replaceAll("'[^']*'|\"[^\"]*\"", "");
      if (markup.contains(PLACEHOLDER)) {
        throw payload.error(
            "a placeholder can stand only in an element's text or a quoted attribute, where it is escaped; it needs no CDATA");
      }
    }
  }
}
