package dev.lull.support.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** An array in the format of {@code array_recv}: a header, then each element's length and bytes. */
final class BinaryArray extends PGobject implements PGBinaryObject {

  private static final int HEADER_BYTES = 5 * Integer.BYTES;

  private static final int LONG_TEXT = 256 << 10;

  private final int elementType;
  private final int count;
  private ByteBuffer elements;
  private boolean allNull = true;

  /** Long texts are encoded straight into the driver's buffer, which saves two copies of each. */
  private final List<LongText> longTexts = new ArrayList<>(0);

  private int longBytes;

  /** {@code offset} is where it belongs among the other elements. */
  private record LongText(int offset, Json json) {}

  BinaryArray(String arrayType, int elementType, int count) {
    this.elementType = elementType;
    this.count = count;
    this.elements = ByteBuffer.allocate(count * (Integer.BYTES + Long.BYTES));
    setType(arrayType);
  }

  /** Starts an element, and returns where to put it. */
  ByteBuffer next(int length) {
    allNull = false;
    return ensureCapacity(Integer.BYTES + length).putInt(length);
  }

  void add(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    next(bytes.length).put(bytes);
  }

  void add(Json json) {
    if (json.length() < LONG_TEXT) {
      add(json.toString());
      return;
    }
    int length = json.byteLength();
    allNull = false;
    longTexts.add(new LongText(ensureCapacity(Integer.BYTES).putInt(length).position(), json));
    longBytes += length;
  }

  void addNull() {
    ensureCapacity(Integer.BYTES).putInt(-1);
  }

  @Override
  public int lengthInBytes() {
    return HEADER_BYTES + (allNull ? 0 : elements.position() + longBytes);
  }

  @Override
  public void toBytes(byte[] bytes, int offset) {
    int dimensions = 1;
    int mayHaveNulls = 1;
    int firstIndex = 1;
    ByteBuffer out =
        ByteBuffer.wrap(bytes, offset, lengthInBytes())
            .putInt(dimensions)
            .putInt(mayHaveNulls)
            .putInt(elementType)
            .putInt(allNull ? 0 : count)
            .putInt(firstIndex);
    int copied = 0;
    for (LongText text : longTexts) {
      out.put(elements.array(), copied, text.offset - copied);
      UTF_8.newEncoder().encode(text.json.chars(), out, true);
      copied = text.offset;
    }
    out.put(elements.array(), copied, out.remaining());
  }

  @Override
  public void setByteValue(byte[] value, int offset) {
    throw new UnsupportedOperationException("arrays are only sent");
  }

  private ByteBuffer ensureCapacity(int bytes) {
    if (elements.remaining() < bytes) {
      int used = elements.position();
      elements = ByteBuffer.allocate(used + used / 2 + bytes).put(elements.flip());
    }
    return elements;
  }
}
