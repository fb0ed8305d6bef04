package dev.lull.source.google.gmail;

import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Announces each message once, and remembers what became of it. A snapshot holds none of its text.
 */
final class Arrivals {

  /** Longer than Gmail keeps spam and trash, from which a message may come back. */
  static final Duration MEMORY = Duration.ofDays(35);

  private static final String FATES = "message:";
  private static final String UNREAD = "unreadable:";

  private enum Fate {
    ANNOUNCED,
    /** It had an excluded label, and is announced if it loses that. */
    WITHHELD,
    FILTERED
  }

  private final GmailSource source;
  private final GoogleApi api;
  private final Progress progress;

  Arrivals(GmailSource source, GoogleApi api, Progress progress) {
    this.source = source;
    this.api = api;
    this.progress = progress;
  }

  void added(GmailMessage message) {
    if (fate(message.id()).isPresent()) {
      return;
    }
    if (source.excludesAny(message.labels())) {
      settle(message.id(), Fate.WITHHELD);
    } else {
      announce(message.id(), found -> true);
    }
  }

  /** For a message that has lost an excluded label, or that a search has found. */
  void reconsider(String id, Predicate<GmailMessage> isNews) {
    Optional<Fate> fate = fate(id);
    if (fate.isEmpty()) {
      announce(id, isNews);
    } else if (fate.get() == Fate.WITHHELD) {
      announce(id, found -> true);
    }
  }

  /** Whether what else happens to a message makes no events. */
  boolean isHidden(GmailMessage message) {
    return source.excludesAny(message.labels())
        || fate(message.id()).filter(fate -> fate != Fate.ANNOUNCED).isPresent();
  }

  void retryUnreadable() {
    new Sweep(
            progress,
            UNREAD,
            (key, stored) -> announce(key.substring(UNREAD.length()), found -> true))
        .finish();
  }

  void forgetBefore(Instant limit) {
    Sweep.forgetting(progress, FATES, stored -> !ResponseFields.isAfter(stored.at("at"), limit))
        .finish();
  }

  private void announce(String id, Predicate<GmailMessage> isNews) {
    Optional<GmailMessage> found;
    try {
      found =
          api.item(() -> api.find(GmailMessage.query(id)), GmailPoll.PROFILE)
              .map(GmailMessage::new);
    } catch (ApiException e) {
      progress.remember(UNREAD + id, id, Json.EMPTY_OBJECT);
      progress.warn(
          id,
          "message %s could not be read, and has made no event yet: %s".formatted(id, e.why()),
          "it is tried again at every poll, until it can be read or is deleted");
      return;
    }
    progress.forget(UNREAD + id);
    progress.withdrawWarning(id);
    found.filter(isNews).ifPresent(message -> settle(id, release(message)));
    if (progress.isFull()) {
      progress.commit();
    }
  }

  private Fate release(GmailMessage message) {
    if (source.excludesAny(message.labels())) {
      return Fate.WITHHELD;
    }
    if (source.filters.test(message)) {
      return Fate.FILTERED;
    }
    progress.emit(message.arrival(progress.now()));
    return Fate.ANNOUNCED;
  }

  private Optional<Fate> fate(String id) {
    return progress.snapshot(FATES + id).map(stored -> Fate.valueOf(stored.at("fate").asText()));
  }

  private void settle(String id, Fate fate) {
    progress.remember(FATES + id, id, Json.object("fate", fate.name(), "at", progress.now()));
  }
}
