package dev.lull.source.google.gmail;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.google.Filters;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.Service;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The settings of a {@code gmail} source that fetches. */
public final class GmailSource {

  private static final Key<List<String>> EXCLUDED =
      Key.of(
              "exclude_label_ids",
              Kind.TEXT.list(),
              "Mail with any of these labels makes no events.")
          .orElse("[SPAM]");
  private static final Key<Boolean> LABEL_EVENTS =
      Key.of("emit_label_events", Kind.FLAG, "Whether adding or removing a label makes an event.")
          .orElse("false");
  private static final Key<Duration> BACKFILL =
      Key.of(
          "recovery_backfill_window",
          Kind.DURATION,
          "How far back to look for mail when Gmail's history has expired. By default, the whole gap.");
  private static final Key<Predicate<GmailMessage>> FILTERS =
      Filters.key(
          Map.of(
              "subject", message -> Stream.of(message.header("Subject").asText()),
              "snippet", message -> Stream.of(message.resource().at("snippet").asText()),
              "sender", message -> Stream.of(message.header("From").asText())));

  public static final Keys KEYS = GoogleFetcher.KEYS.and(EXCLUDED, LABEL_EVENTS, BACKFILL, FILTERS);

  final boolean labelEvents;
  final Optional<Duration> backfill;
  final Predicate<GmailMessage> filters;
  private final List<String> excluded;

  private GmailSource(Section section) {
    excluded = section.require(EXCLUDED);
    labelEvents = section.require(LABEL_EVENTS);
    backfill = section.find(BACKFILL);
    filters = section.require(FILTERS);
  }

  public static Fetcher read(Section section) {
    GmailSource source = new GmailSource(section);
    return new GoogleFetcher(
        Service.GMAIL,
        GmailMessage.EVENT_TYPES,
        section,
        (api, progress) -> new GmailPoll(source, api, progress));
  }

  /** A draft is always excluded: it is not mail yet, and each autosave replaces it with another. */
  boolean excludesAny(List<String> labels) {
    return labels.stream().anyMatch(label -> label.equals("DRAFT") || excluded.contains(label));
  }
}
