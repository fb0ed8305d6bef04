package dev.lull.stream;

import java.nio.ByteBuffer;
import org.apache.kafka.common.utils.Bytes;

/** The kinds of row in a partition's stores. A row's key begins with the letter of its kind. */
enum RowKind {
  /** A key's window and what it remembers. */
  KEY('k'),
  /** What a merging or collecting window keeps of one event. */
  PART('p'),
  /** A rule's settings as they were when windows opened. */
  RULE('r'),
  /** How many windows are open under those settings. */
  OPEN('o'),
  /** When the partition last ran, and for how long it has not. */
  UPTIME('u'),
  /** One outage: how long it was, and when it ended. */
  OUTAGE('g'),
  /** How many messages went to a partition, and how many from it have had their turn. */
  LINK('s'),
  /** A message that came ahead of its turn. */
  EARLY('e'),
  /** How a source's events were placed when the partition last read them. */
  PLACEMENT('l'),
  /** A page of the times at which to look at windows. */
  DEADLINES('d'),
  SEEN_ID('i');

  private final byte letter;

  RowKind(char letter) {
    this.letter = (byte) letter;
  }

  /** The start of a key that has this many bytes more. */
  ByteBuffer key(int length) {
    return ByteBuffer.allocate(1 + length).put(letter);
  }

  Bytes of(long... numbers) {
    ByteBuffer key = ByteBuffer.allocate(1 + numbers.length * Long.BYTES).put(letter);
    for (long number : numbers) {
      key.putLong(number);
    }
    return Bytes.wrap(key.array());
  }

  /** Before every key of this kind. */
  Bytes first() {
    return Bytes.wrap(new byte[] {letter});
  }

  /** After every key of this kind, and before those of the next. */
  Bytes last() {
    return Bytes.wrap(new byte[] {(byte) (letter + 1)});
  }
}
