package dev.lull.source.google.gmail;

import dev.lull.support.json.Json;

/** A mailbox from a header such as {@code To}. Gmail has decoded the header's words already. */
record Address(String name, String email) {

  /** The first mailbox of a list or group. Its name and address are empty if there is none. */
  static Address first(String header) {
    StringBuilder words = new StringBuilder();
    StringBuilder comment = new StringBuilder();
    boolean isQuoted = false;
    int depth = 0;
    for (int at = 0; at < header.length(); at++) {
      char c = header.charAt(at);
      StringBuilder text = depth > 0 ? comment : words;
      if (c == '\\' && at + 1 < header.length()) {
        text.append(header.charAt(++at));
      } else if (c == '"' && depth == 0) {
        isQuoted = !isQuoted;
      } else if (!isQuoted && (c == '(' || (c == ')' && depth > 0))) {
        depth += c == '(' ? 1 : -1;
      } else if (isQuoted || depth > 0) {
        text.append(c);
      } else if (c == '<') {
        int end = header.indexOf('>', at);
        String email = header.substring(at + 1, end < 0 ? header.length() : end);
        return new Address(words.toString().strip(), email.strip());
      } else if (c == ':' && header.indexOf(';', at) >= 0) {
        words.setLength(0); // What came before the colon was the name of a group.
      } else if (c == ';' || (c == ',' && words.indexOf("@") >= 0)) {
        break;
      } else {
        words.append(c);
      }
    }
    return new Address(comment.toString().strip(), words.toString().strip());
  }

  Json toJson() {
    return Json.object("name", name, "email", email);
  }
}
