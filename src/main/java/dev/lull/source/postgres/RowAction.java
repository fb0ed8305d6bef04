package dev.lull.source.postgres;

import dev.lull.support.text.Text;

/** What happened to a row, or to all of a table's. */
enum RowAction {
  INSERTED,
  UPDATED,
  DELETED,
  TRUNCATED,
  /** A snapshot found the row. */
  READ;

  final String word = Text.word(this);

  String eventType(TableName table) {
    return table + "." + word;
  }
}
