package dev.lull.engine.ingest;

import dev.lull.engine.window.Entity;
import dev.lull.engine.write.Claims;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Signal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One request's events. They are routed on the caller's thread, so that writers have less to do.
 *
 * <p>A very large request commits in parts, one transaction after another, so that it holds the
 * write lock only briefly. Events that come with a checkpoint are always one part.
 */
final class Submission {

  private static final int LARGE_CHARS = 512 << 10;

  /** The limits of a part, which takes about a tenth of a second to write. */
  private static final int PART_EVENTS = 5000;

  private static final int PART_CHARS = 4 << 20;

  final List<Incoming> events;
  final Checkpoint checkpoint;
  final int size;
  final long receivedAt;
  final CompletableFuture<Receipt> receipt = new CompletableFuture<>();
  SourceRules rules;
  List<Route> routes = List.of();

  /** What each event means to the source's watches. */
  List<List<Signal>> signals = List.of();

  List<String> notes = List.of();

  private final List<String> decoderNotes;

  /** The keys, entities and event ids that its transaction must claim. */
  final List<Object> needs = new ArrayList<>();

  /** Whether its transaction will take so long that no other request should be in its batch. */
  boolean runsAlone;

  boolean mayCloseLargeWindow;

  /** The part to commit next has the events from this index up to {@link #partEnd}. */
  int partStart;

  int partEnd;

  /** What became of the events before that part. */
  Receipt committed = Receipt.EMPTY;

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
    this.partEnd = endOfPart();
    route();
    findNeeds();
    this.receivedAt = System.nanoTime();
  }

  String source() {
    return rules.name();
  }

  /** Notes that the present part is committed, and moves on to the next. */
  void advance(Receipt ofPart) {
    committed = committed.plus(ofPart);
    partStart = partEnd;
    partEnd = endOfPart();
  }

  boolean hasMoreParts() {
    return partStart < events.size();
  }

  /**
   * Routes the events again if other rules have come into force since they were routed. Its claim
   * may then lack some keys, which costs a conflict at worst.
   */
  @SuppressWarnings("ReferenceEquality") // Rules that stay in force stay the same objects.
  void follow(SourceRules inForce) {
    boolean edited = inForce.rules() != rules.rules() || inForce.watches() != rules.watches();
    rules = inForce;
    if (edited) {
      route();
    }
  }

  /** Makes the request run by itself, and only while no other large window is being closed. */
  void closesLargeWindow() {
    mayCloseLargeWindow = true;
    runsAlone = true;
    needs.remove(Claims.Limited.LARGE_REQUEST);
    needs.add(Claims.Limited.LARGE_WINDOW);
  }

  private int endOfPart() {
    if (!checkpoint.equals(Checkpoint.NONE)) {
      return events.size();
    }
    int last = Math.min(events.size(), partStart + PART_EVENTS);
    int end = partStart;
    for (int chars = 0; end < last && chars < PART_CHARS; end++) {
      chars += events.get(end).event().size();
    }
    return end;
  }

  private void findNeeds() {
    for (int i = 0; i < events.size(); i++) {
      Incoming incoming = events.get(i);
      if (routes.get(i) instanceof Arrival arrival) {
        needs.add(arrival.keyId());
      }
      for (Signal signal : signals.get(i)) {
        needs.add(signal.key().id());
      }
      if (incoming.event().entityId() != null) {
        needs.add(new Entity(source(), incoming.event().entityId()));
      }
      if (incoming.dedupeId() != null) {
        needs.add(incoming.dedupeId());
      }
    }
    if (size > LARGE_CHARS || partEnd < events.size()) {
      runsAlone = true;
      needs.add(Claims.Limited.LARGE_REQUEST);
    }
  }

  private void route() {
    Set<String> distinctNotes = new LinkedHashSet<>(decoderNotes);
    routes = new ArrayList<>(events.size());
    signals = new ArrayList<>(events.size());
    for (Incoming incoming : events) {
      signals.add(rules.signals(incoming, distinctNotes::add));
      routes.add(Route.of(incoming, rules.rules(), distinctNotes::add));
    }
    notes = List.copyOf(distinctNotes);
  }
}
