package dev.lull.stream.state;

import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.AbstractStoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;

/**
 * Lets a partition write what it has kept in memory, within the transaction that is about to
 * commit. Streams has no callback for that moment, but it flushes its caches then, so this store
 * poses as an empty cache. That interface is internal to Streams: the tests that restore an
 * instance fail if a new version stops calling it.
 */
public final class BeforeCommit implements StateStore, CachedStateStore<Void, Void> {

  public static final String NAME = "before-commit";

  private Runnable save = () -> {};
  private boolean open;

  public static StoreBuilder<BeforeCommit> builder() {
    return new AbstractStoreBuilder<Void, Void, BeforeCommit>(NAME, null, null, Time.SYSTEM) {
      @Override
      public BeforeCommit build() {
        return new BeforeCommit();
      }
    }.withLoggingDisabled();
  }

  /** Sets the action. It outlives the processor, since a task may commit after that has closed. */
  public void run(Runnable save) {
    this.save = save;
  }

  @Override
  public void flushCache() {
    save.run();
  }

  @Override
  public void clearCache() {
    save = () -> {};
  }

  @Override
  public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean sendOldValues) {
    return false;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    context.register(root, (key, value) -> {});
    open = true;
  }

  /** Saves nothing, since any unsaved change belongs to an aborted transaction. */
  @Override
  public void close() {
    clearCache();
    open = false;
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return open;
  }
}
