package dev.lull.support.expression;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.WideText;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The heap that an evaluation holds at one time. A part's result counts until the part around it is
 * done, and what can make much of little asks for room first. The count is the thread's, so that a
 * template shares it with its placeholders, and a map with its fields.
 */
public final class Memory {

  private static final long LIMIT = Runtime.getRuntime().maxMemory() / 3;

  /** How many times its text a {@code StringBuilder} takes, as it grows and when it is read. */
  static final int BUILDER_COPIES = 3;

  /** The heap has the limit only once, so evaluations that hold more than this take turns. */
  private static final long LARGE = Runtime.getRuntime().maxMemory() / 64;

  private static final ReentrantLock LARGE_TURN = new ReentrantLock(true);
  private static final ThreadLocal<Memory> OF_THREAD = ThreadLocal.withInitial(Memory::new);

  private boolean counting;
  private boolean hasTurn;
  private long held;
  private long cached;

  private Memory() {}

  /** Does work within the limit. Of all that it made, only its result goes on counting. */
  public static <T extends @Nullable Object> T counted(Supplier<T> work) {
    Memory memory = OF_THREAD.get();
    if (memory.counting) {
      long before = memory.held;
      T result = work.get();
      keepOnly(result, before);
      return result;
    }
    try {
      memory.counting = true;
      return work.get();
    } finally {
      memory.end();
    }
  }

  /** Works out a value that a scope keeps, and that so counts until the outermost work is done. */
  public static <T extends @Nullable Object> T cached(Supplier<T> work) {
    Memory memory = OF_THREAD.get();
    long before = memory.held;
    T result = counted(work);
    memory.cached += memory.held - before;
    memory.held = before;
    return result;
  }

  /** Fails unless this much more fits. Outside {@link #counted} work, anything does. */
  static void require(long bytes) {
    OF_THREAD.get().check(bytes);
  }

  static void hold(long bytes) {
    Memory memory = OF_THREAD.get();
    memory.check(bytes);
    memory.held += memory.counting ? bytes : 0;
  }

  static long held() {
    return OF_THREAD.get().held;
  }

  /** Of all that was made since {@link #held} gave {@code before}, only this value is left. */
  static void keepOnly(@Nullable Object value, long before) {
    Memory memory = OF_THREAD.get();
    long made = memory.held - before;
    memory.held = before;
    hold(bytesOf(value, made));
  }

  /** What a text of this length takes, if it is put together from these. */
  static long bytes(long length, String... parts) {
    for (String part : parts) {
      if (WideText.isWide(part)) {
        return 2 * length;
      }
    }
    return length;
  }

  static long bytes(String text) {
    return bytes(text.length(), text);
  }

  private static long bytesOf(@Nullable Object value, long made) {
    if (value == null || value instanceof Boolean || value instanceof Number) {
      return 0;
    }
    if (value instanceof String text) {
      return bytes(text);
    }
    if (value instanceof BoundedList list) {
      return list.bytes();
    }
    // Anything else may have a hold on all that was made for it, as a part has on its whole text.
    return made > 0 && value instanceof Json json && json.isWhole() ? bytes(json.toString()) : made;
  }

  private void check(long more) {
    long bytes = counting ? cached + held + more : 0;
    if (bytes > LIMIT) {
      throw new InvalidInputException(
          "it is over its budget: it would take more than %d MB, a third of the heap (-Xmx)"
              .formatted(LIMIT >> 20));
    }
    if (bytes > LARGE && !hasTurn) {
      LARGE_TURN.lock();
      hasTurn = true;
    }
  }

  private void end() {
    counting = false;
    held = 0;
    cached = 0;
    if (hasTurn) {
      hasTurn = false;
      LARGE_TURN.unlock();
    }
  }
}
