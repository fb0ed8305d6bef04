package dev.lull.source.google;

import static dev.lull.source.google.standin.DriveStandIn.DOC;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.google.calendar.CalendarSource;
import dev.lull.source.google.drive.DriveSource;
import dev.lull.source.google.gmail.GmailSource;
import dev.lull.source.google.standin.CalendarStandIn;
import dev.lull.source.google.standin.DriveStandIn;
import dev.lull.source.google.standin.GmailStandIn;
import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.support.config.Section;
import dev.lull.support.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** For each source: a baseline, changes on several pages, and changes behind a lost cursor. */
@SuppressWarnings("ImmutableEnumChecker")
enum Story {
  GOOGLE_DRIVE(DriveSource::read, "bootstrap_mode: full_snapshot") {
    @Override
    List<Chapter> chapters(GoogleStandIn google) {
      DriveStandIn drive = google.drive;
      return List.of(
          new Chapter(
              () -> {
                drive.join("team");
                drive.create("shared", "driveId", "team");
                drive.createText("doc", DOC, "One");
                List.of("a", "b").forEach(drive::create);
              }),
          new Chapter(
              () -> {
                drive.delete("a");
                drive.edit("doc", "Two");
                drive.create("c");
                drive.edit("shared");
              },
              "removed a",
              "updated doc with diff",
              "created c",
              "updated shared"),
          new Chapter(
              () -> {
                drive.delete("b");
                drive.edit("doc", "Three");
                drive.create("d");
                drive.expireTokens();
              },
              "removed b",
              "updated doc with diff",
              "created d"));
    }
  },

  GMAIL(GmailSource::read, "emit_label_events: true") {
    @Override
    List<Chapter> chapters(GoogleStandIn google) {
      GmailStandIn gmail = google.gmail;
      return List.of(
          new Chapter(() -> gmail.receive("old")),
          new Chapter(
              () -> {
                gmail.receive("a");
                gmail.label("a", "STARRED");
                gmail.delete("old");
                gmail.add("b", "SENT");
              },
              "received a",
              "label_added a",
              "deleted old",
              "sent b"),
          new Chapter(
              () -> {
                List.of("c", "d").forEach(gmail::receive);
                gmail.expireHistory();
              },
              "received c",
              "received d"));
    }
  },

  GOOGLE_CALENDAR(CalendarSource::read, "calendar_ids: [primary, team]") {
    @Override
    List<Chapter> chapters(GoogleStandIn google) {
      CalendarStandIn calendar = google.calendar;
      Instant soon = google.now().plus(Duration.ofDays(1));
      return List.of(
          new Chapter(
              () -> {
                calendar.addCalendar("team");
                List.of("a", "b", "c").forEach(id -> calendar.create(id, soon));
              }),
          new Chapter(
              () -> {
                calendar.cancel("a");
                calendar.set("b", "summary", "Changed");
                List.of("s_0", "s_1")
                    .forEach(id -> calendar.create(id, soon, "recurringEventId", "s"));
                calendar.create("team/d", soon);
              },
              "deleted a",
              "updated b",
              "created s_0",
              "created team:d"),
          new Chapter(
              () -> {
                calendar.cancel("b");
                calendar.set("c", "summary", "Changed");
                calendar.expireTokens();
              },
              "deleted b",
              "updated c"));
    }
  };

  record Chapter(Runnable changes, List<String> events) {
    Chapter(Runnable changes, String... events) {
      this(changes, List.of(events));
    }
  }

  final Function<Section, Fetcher> type;
  final String settings;

  Story(Function<Section, Fetcher> type, String settings) {
    this.type = type;
    this.settings = settings;
  }

  abstract List<Chapter> chapters(GoogleStandIn google);

  /**
   * All three sources. Without dedupe, only their checkpoints stand between a fault and a repeat.
   */
  static String config(GoogleStandIn google, Path token, String pollInterval) {
    StringBuilder yaml = new StringBuilder("sources:\n");
    for (Story story : values()) {
      yaml.append(
          "  %s: {token_file: %s, api_url: '%s', poll_interval: %s, dedupe_window: 0s, %s}\n"
              .formatted(Text.word(story), token, google.url(), pollInterval, story.settings));
    }
    return yaml.toString();
  }

  static List<String> told(List<Event> events) {
    return events.stream()
        .map(
            event ->
                SourceFixture.told(List.of(event)).get(0)
                    + (event.data().at("contentDiff").isNull() ? "" : " with diff"))
        .toList();
  }
}
