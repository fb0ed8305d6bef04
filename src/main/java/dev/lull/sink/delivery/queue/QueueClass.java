package dev.lull.sink.delivery.queue;

/**
 * One of the queues between which a sink shares its capacity. First attempts are in the class of
 * their source. All retries share a class, and so do all replays.
 *
 * @param id what {@code deliveries.queue_class} holds. For a source, it is the source's id
 */
public record QueueClass(int id) {

  public static final QueueClass RETRIES = new QueueClass(0);
  public static final QueueClass REPLAYS = new QueueClass(-1);

  public static QueueClass ofSource(int sourceId) {
    return new QueueClass(sourceId);
  }

  public boolean isRetries() {
    return id == RETRIES.id;
  }
}
