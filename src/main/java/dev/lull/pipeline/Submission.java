package dev.lull.pipeline;

import dev.lull.coalesce.Route;
import dev.lull.coalesce.SourceRules;
import dev.lull.event.Incoming;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One request's events on their way to the writer, routed already so that the lock is held less.
 */
final class Submission {

  final String source;
  final List<Incoming> events;
  final List<Route> routes;
  final List<String> notes;
  final Checkpoint checkpoint;
  final int size;
  final long receivedAt = System.nanoTime();
  final CompletableFuture<Receipt> receipt = new CompletableFuture<>();

  Submission(
      SourceRules inlet, List<Incoming> events, List<String> decoderNotes, Checkpoint checkpoint) {
    this.checkpoint = checkpoint;
    this.source = inlet.name();
    this.events = events;
    this.routes = new ArrayList<>(events.size());
    Set<String> distinctNotes = new LinkedHashSet<>(decoderNotes);
    int total = 0;
    for (Incoming incoming : events) {
      routes.add(Route.of(incoming, inlet.rules(), distinctNotes::add));
      total += incoming.event().size();
    }
    this.notes = List.copyOf(distinctNotes);
    this.size = total;
  }
}
