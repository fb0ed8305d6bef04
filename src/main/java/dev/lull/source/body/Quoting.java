package dev.lull.source.body;

import dev.lull.support.json.JsonWriter;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;

/**
 * Makes JSON strings of one body's texts. A control character takes six characters there, so binary
 * data that is labelled as text would outgrow the memory that its request was given.
 */
final class Quoting {
  /** How much longer than twice their length the texts may become. */
  private long spare = 4 << 20;

  Pieces quote(String text) {
    spare += 2L * text.length() - JsonWriter.quotedLength(text);
    if (spare < 0) {
      throw new InvalidInputException(
          "the text is full of control characters; send binary data as base64, or as a file in a multipart form");
    }
    return JsonWriter.quoted(text);
  }
}
