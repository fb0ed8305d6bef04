package dev.lull.source.google.standin;

import dev.lull.support.json.Json;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code fields} parameter. A field without any of its own stands for all of them. */
record FieldMask(Map<String, FieldMask> fields) {

  static FieldMask parse(String text) {
    return parse(Arrays.asList(text.split("(?=[(),])|(?<=[(),])")).iterator());
  }

  private static FieldMask parse(Iterator<String> words) {
    Map<String, FieldMask> fields = new LinkedHashMap<>();
    String name = null;
    while (words.hasNext()) {
      String word = words.next();
      if (word.equals(")")) {
        break;
      } else if (word.equals("(")) {
        fields.put(name, parse(words));
      } else if (!word.equals(",")) {
        name = word;
        fields.put(name, new FieldMask(Map.of()));
      }
    }
    return new FieldMask(fields);
  }

  void checkAgainst(FieldMask schema) {
    fields.forEach(
        (name, inner) -> {
          if (!schema.fields.containsKey(name)) {
            throw Refusal.misuse("Invalid field selection " + name);
          }
          inner.checkAgainst(schema.fields.get(name));
        });
  }

  Json apply(Json value) {
    if (value.isArray()) {
      return Json.of(value.elements().map(this::apply).toList());
    }
    if (!value.isObject()) {
      return value;
    }
    Map<String, Json> kept = new LinkedHashMap<>();
    value.forEachMember(
        (name, member) -> {
          if (!member.isNull() && (fields.isEmpty() || fields.containsKey(name))) {
            kept.put(name, fields.isEmpty() ? member : fields.get(name).apply(member));
          }
        });
    return Json.of(kept);
  }
}
