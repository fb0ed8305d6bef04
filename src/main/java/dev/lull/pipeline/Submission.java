package dev.lull.pipeline;

import dev.lull.coalesce.Route;
import dev.lull.coalesce.SourceRules;
import dev.lull.event.Incoming;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One request's events on their way to the writer, routed already so that it has less to do. */
final class Submission {

  final List<Incoming> events;
  final Checkpoint checkpoint;
  final int size;
  final long receivedAt;
  final CompletableFuture<Receipt> receipt = new CompletableFuture<>();
  SourceRules rules;
  List<Route> routes = List.of();
  List<String> notes = List.of();

  private final List<String> decoderNotes;

  Submission(
      SourceRules rules, List<Incoming> events, List<String> decoderNotes, Checkpoint checkpoint) {
    this.rules = rules;
    this.events = events;
    this.decoderNotes = decoderNotes;
    this.checkpoint = checkpoint;
    int total = 0;
    for (Incoming incoming : events) {
      total += incoming.event().size();
    }
    this.size = total;
    route();
    this.receivedAt = System.nanoTime();
  }

  String source() {
    return rules.name();
  }

  /** Routes it again if other rules have come into force while it waited. */
  @SuppressWarnings("ReferenceEquality") // Rules that stay in force stay the same objects.
  void follow(SourceRules inForce) {
    boolean edited = inForce.rules() != rules.rules();
    rules = inForce;
    if (edited) {
      route();
    }
  }

  private void route() {
    Set<String> distinctNotes = new LinkedHashSet<>(decoderNotes);
    routes = new ArrayList<>(events.size());
    for (Incoming incoming : events) {
      routes.add(Route.of(incoming, rules.rules(), distinctNotes::add));
    }
    notes = List.copyOf(distinctNotes);
  }
}
