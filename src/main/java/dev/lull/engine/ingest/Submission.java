package dev.lull.engine.ingest;

import dev.lull.engine.window.Entity;
import dev.lull.engine.write.Claims;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One request's events on their way to a turn, routed already so that the turn has less to do. */
public final class Submission {

  private static final int LARGE_CHARS = 512 << 10;

  final List<Incoming> events;
  final Checkpoint checkpoint;
  final int size;
  final long receivedAt;
  public final CompletableFuture<Receipt> receipt = new CompletableFuture<>();
  SourceRules rules;
  List<Route> routes = List.of();
  List<String> notes = List.of();

  private final List<String> decoderNotes;

  /** What its turn must claim. */
  final List<Object> names = new ArrayList<>();

  /** Whether its turn will take so long that no other request is to share it. */
  boolean goesAlone;

  boolean mayCloseLargeWindow;

  public Submission(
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
    name();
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

  /** Gives it a turn of its own, once no other large window is being closed. */
  void closesLargeWindow() {
    mayCloseLargeWindow = true;
    goesAlone = true;
    names.remove(Claims.Scarce.LARGE_REQUEST);
    names.add(Claims.Scarce.LARGE_WINDOW);
  }

  private void name() {
    for (int i = 0; i < events.size(); i++) {
      Incoming incoming = events.get(i);
      if (routes.get(i) instanceof Arrival arrival) {
        names.add(arrival.keyId());
      }
      if (incoming.event().entityId() != null) {
        names.add(new Entity(source(), incoming.event().entityId()));
      }
      if (incoming.dedupeId() != null) {
        names.add(incoming.dedupeId());
      }
    }
    if (size > LARGE_CHARS) {
      goesAlone = true;
      names.add(Claims.Scarce.LARGE_REQUEST);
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
