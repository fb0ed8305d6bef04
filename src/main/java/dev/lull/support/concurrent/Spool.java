package dev.lull.support.concurrent;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a body while it arrives and while it waits for a {@link MemoryReservation}, so that a slow
 * sender holds none of the budget. A small body stays in the heap, as long as all such together are
 * within a fixed cap. Any other goes to a temporary file that only its owner can read, and that is
 * unlinked as it is opened. One thread at a time uses a spool.
 */
public final class Spool implements AutoCloseable {

  private static final int MOST_IN_HEAP = 256 << 10;

  /** The JDK copies each read through a native buffer of that size, which the thread then keeps. */
  private static final int READ_SIZE = 64 << 10;

  private static final byte[] EMPTY = {};
  private static final Semaphore HEAP = new Semaphore((int) MemoryBudget.process().cacheLimit());

  /**
   * The limit on all files together, which is forty of the largest bodies that the heap can take.
   */
  private static final long MOST_ON_DISK = 4 * Runtime.getRuntime().maxMemory();

  private static final AtomicLong ON_DISK = new AtomicLong();

  private long fileLength;
  private byte[] buffer = EMPTY;
  private @Nullable FileChannel file;
  private int length;

  public int length() {
    return length;
  }

  /** Takes all that remains of the bytes. */
  public void write(ByteBuffer bytes) throws IOException {
    int count = bytes.remaining();
    if (file == null && growBuffer(length + count)) {
      bytes.get(buffer, length, count);
    } else {
      if (file == null) {
        file =
            FileChannel.open(Files.createTempFile("lull-body", null), READ, WRITE, DELETE_ON_CLOSE);
        writeFully(file, ByteBuffer.wrap(buffer, 0, length));
        freeBuffer();
      }
      writeFully(file, bytes);
    }
    length += count;
  }

  /** All that was written. The caller holds a reservation for it, and does not change it. */
  public byte[] toBytes() throws IOException {
    if (file == null) {
      return buffer.length == length ? buffer : Arrays.copyOf(buffer, length);
    }
    byte[] all = new byte[length];
    for (int at = 0; at < length; ) {
      int count = file.read(ByteBuffer.wrap(all, at, Math.min(READ_SIZE, length - at)), at);
      if (count < 0) {
        throw new EOFException("a temporary file lost its end");
      }
      at += count;
    }
    return all;
  }

  @Override
  public void close() {
    freeBuffer();
    ON_DISK.addAndGet(-fileLength);
    fileLength = 0;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns whether the buffer now has room for this many bytes in all. */
  private boolean growBuffer(int needed) {
    if (needed <= buffer.length) {
      return true;
    }
    int capacity = Math.min(Math.max(needed, 2 * buffer.length), MOST_IN_HEAP);
    if (needed > capacity || !HEAP.tryAcquire(capacity - buffer.length)) {
      return false;
    }
    buffer = Arrays.copyOf(buffer, capacity);
    return true;
  }

  private void freeBuffer() {
    HEAP.release(buffer.length);
    buffer = EMPTY;
  }

  private void writeFully(FileChannel file, ByteBuffer bytes) throws IOException {
    fileLength += bytes.remaining();
    if (ON_DISK.addAndGet(bytes.remaining()) > MOST_ON_DISK) {
      throw new IOException(
          "the bodies that are arriving take " + (MOST_ON_DISK >> 20) + " MB already");
    }
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }
}
