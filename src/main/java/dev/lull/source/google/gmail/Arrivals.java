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
 * Announces each message once, and remembers what became of it. A snapshot holds none of the
 * message's text.
 */
final class Arrivals {

  /** This is longer than Gmail keeps spam and trash, from which a message may come back. */
  static final Duration REMEMBERED_FOR = Duration.ofDays(35);

  private static final String MESSAGE = "message:";
  private static final String UNREADABLE = "unreadable:";

  private enum Disposition {
    ANNOUNCED,
    /** The message had an excluded label, and is announced if it loses that. */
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
    if (disposition(message.id()).isPresent()) {
      return;
    }
    if (source.excludesAny(message.labels())) {
      remember(message.id(), Disposition.WITHHELD);
    } else {
      announce(message.id(), found -> true);
    }
  }

  /** Announces a message that has lost an excluded label or was found by a search, if it is new. */
  void reconsider(String id, Predicate<GmailMessage> isNews) {
    Optional<Disposition> disposition = disposition(id);
    if (disposition.isEmpty()) {
      announce(id, isNews);
    } else if (disposition.get() == Disposition.WITHHELD) {
      announce(id, found -> true);
    }
  }

  /** Whether a message's label changes and deletion make no events. */
  boolean isHidden(GmailMessage message) {
    return source.excludesAny(message.labels())
        || disposition(message.id())
            .filter(disposition -> disposition != Disposition.ANNOUNCED)
            .isPresent();
  }

  void retryUnreadable() {
    new Sweep(
            progress,
            UNREADABLE,
            (key, stored) -> announce(key.substring(UNREADABLE.length()), found -> true))
        .finish();
  }

  void forgetBefore(Instant limit) {
    Sweep.forgetting(progress, MESSAGE, stored -> !ResponseFields.isAfter(stored.at("at"), limit))
        .finish();
  }

  private void announce(String id, Predicate<GmailMessage> isNews) {
    Optional<GmailMessage> found;
    try {
      found =
          api.item(() -> api.find(GmailMessage.query(id)), GmailPoll.PROFILE)
              .map(GmailMessage::new);
    } catch (ApiException e) {
      progress.remember(UNREADABLE + id, id, Json.EMPTY_OBJECT);
      progress.warn(
          id,
          "message %s could not be read, and has made no event yet: %s".formatted(id, e.why()),
          "it is tried again at every poll, until it can be read or is deleted");
      return;
    }
    progress.forget(UNREADABLE + id);
    progress.withdrawWarning(id);
    found.filter(isNews).ifPresent(message -> remember(id, release(message)));
    if (progress.isFull()) {
      progress.commit();
    }
  }

  private Disposition release(GmailMessage message) {
    if (source.excludesAny(message.labels())) {
      return Disposition.WITHHELD;
    }
    if (source.filters.test(message)) {
      return Disposition.FILTERED;
    }
    progress.emit(message.arrival(progress.now()));
    return Disposition.ANNOUNCED;
  }

  private Optional<Disposition> disposition(String id) {
    return progress
        .snapshot(MESSAGE + id)
        .map(stored -> Disposition.valueOf(stored.at("fate").asText()));
  }

  private void remember(String id, Disposition disposition) {
    progress.remember(
        MESSAGE + id, id, Json.object("fate", disposition.name(), "at", progress.now()));
  }
}
