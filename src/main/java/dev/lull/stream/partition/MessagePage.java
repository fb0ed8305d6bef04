package dev.lull.stream.partition;

import dev.lull.stream.state.StateDecoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Messages that share one value, since Streams spends more on a record or a row than on its bytes.
 * They are simply written one after another, so a lone message is a page too.
 */
final class MessagePage {

  /** Any topic that has room for an event has room for a page of this size. */
  private static final int MAX_BYTES = StateSize.OVERHEAD_BYTES;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  static List<RepartitionMessage> read(byte[] page) {
    List<RepartitionMessage> messages = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(page); rest.hasRemaining(); ) {
      messages.add(RepartitionMessage.from(new StateDecoder(rest)));
    }
    return messages;
  }

  /** Whether a message may be added. An empty page takes one of any size. */
  boolean hasRoomFor(byte[] message) {
    return bytes.size() == 0 || bytes.size() + message.length <= MAX_BYTES;
  }

  void add(byte[] message) {
    bytes.writeBytes(message);
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }
}
