package dev.lull.sink.delivery.queue;

import dev.lull.sink.delivery.SinkType;
import java.util.Optional;

/** A running sink that owes its events until they are taken. */
public interface Queuing extends SinkType.Running {

  Backlog backlog();

  static Optional<Backlog> backlogOf(SinkType.Running sink) {
    return sink instanceof Queuing queuing ? Optional.of(queuing.backlog()) : Optional.empty();
  }
}
