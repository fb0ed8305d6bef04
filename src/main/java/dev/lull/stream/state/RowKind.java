package dev.lull.stream.state;

import java.nio.ByteBuffer;
import org.apache.kafka.common.utils.Bytes;

/** The kinds of row in a partition's stores. A row's key begins with the letter of its kind. */
public enum RowKind {
  /** A key's window and what it remembers. */
  KEY('k'),
  /** What a merging or collecting window keeps of one event. */
  PART('p'),
  /** A rule's settings as they were when windows opened. */
  RULE('r'),
  /** How many windows are open under those settings. */
  OPEN('o'),
  /** When the partition last ran, and the total length of its outages. */
  UPTIME('u'),
  /** One outage: how long it was, and when it ended. */
  OUTAGE('g'),
  /** How many messages were sent to a partition, and how many from it were processed. */
  LINK('s'),
  /** A message that arrived before an earlier one, and waits for it. */
  EARLY('e'),
  /** A hash of the settings that last decided the groups of a source's events. */
  PLACEMENT('l'),
  /** A page of the deadline index. */
  DEADLINES('d'),
  /** A watched key's state, and the data of its last event. */
  WATCHED('w'),
  /** A page of the watched keys' deadline index. */
  WATCH_DEADLINES('y'),
  /** A watch that was in the file when the partition last started. */
  WATCH('a'),
  SEEN_ID('i');

  private final byte letter;

  RowKind(char letter) {
    this.letter = (byte) letter;
  }

  /** A buffer for a row's key, which has the letter and space for {@code length} more bytes. */
  ByteBuffer key(int length) {
    return ByteBuffer.allocate(1 + length).put(letter);
  }

  public Bytes of(long... numbers) {
    ByteBuffer key = ByteBuffer.allocate(1 + numbers.length * Long.BYTES).put(letter);
    for (long number : numbers) {
      key.putLong(number);
    }
    return Bytes.wrap(key.array());
  }

  /** A key that sorts before every key of this kind. */
  public Bytes first() {
    return Bytes.wrap(new byte[] {letter});
  }

  /** A key that sorts after every key of this kind. No row of another kind may have just it. */
  public Bytes last() {
    return Bytes.wrap(new byte[] {(byte) (letter + 1)});
  }
}
