package dev.lull.source.google;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.cli.Main;
import dev.lull.app.cli.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files in Inboxclaw's spelling pass {@code lull check}, which reads no token and calls nobody. */
class InboxclawTest {

  @TempDir Path folder;

  @Test
  void takesTheShortestFormsWithNamesAsTypes() throws IOException {
    assertThat(
            check(
                """
                $schema: ./config.schema.json
                server: {host: 127.0.0.1, port: 8001}
                database: {retention_days: 7, db_path: ./absent/events.db}
                sources:
                  gmail: {token_file: ./absent/token.json}
                  google_drive: {token_file: ./absent/token.json}
                  google_calendar: {token_file: ./absent/token.json}
                  home_assistant: {url: "ws://127.0.0.1:8123/api/websocket", entity_ids: [sensor.door]}
                  mock: {}
                sink:
                  sse: {}
                  http_pull: {}
                """))
        .contains("is valid");
  }

  @Test
  void takesEveryKeyOfTheFourSourcesAndTheFourSinks() throws IOException {
    assertThat(
            check(
                """
                database: {days: 60, echo: false}
                sources:
                  mail:
                    type: gmail
                    token_file: "absent/token.json"
                    poll_interval: 90
                    exclude_label_ids: []
                    emit_label_events: True
                    recovery_backfill_window: "7d"
                    filters:
                      - offers: {in: subject, regex: "(?i)(?P<kind>sale|offer)"}
                      - lists: {in: snippet, contains: unsubscribe, regex: null}
                  files:
                    type: "google_drive"
                    token_file: absent/token.json
                    poll_interval: "1h 30m"
                    bootstrap_mode: "full_snapshot"
                    restrict_to_my_drive: no
                    include_removed: true
                    include_corpus_removals: false
                    eligible_mime_types_for_content_diff: ["text/*"]
                    max_diffable_file_bytes: 10485760
                    max_changed_sections: 5
                    max_section_chars: 300
                    filters:
                      - scratch: {in: parent_id, contains: 0AbC}
                    coalesce:
                      - {match: [google.drive.file_updated, google.drive.file_moved], strategy: debounce, window: 60s}
                      - {match: "google.drive.*", strategy: batch, window: 300, aggregation: latest}
                  meetings:
                    type: google_calendar
                    token_file: absent/token.json
                    calendar_ids: [primary, team@group.calendar.example]
                    max_event_age_days: 7.0
                    max_into_future: 30d
                    show_deleted: false
                    single_events: true
                    collapse_recurring_events: true
                    attendee_detail_limit: 3
                    calendar_overrides:
                      "team@group.calendar.example": {max_into_future: 365d, single_events: false}
                    filters:
                      - outsiders: {in: attendees, regex: '.*@vendor\\.example'}
                  house:
                    type: home_assistant
                    url: wss://home.example/api/websocket
                    access_token: $HOME_ASSISTANT_TOKEN
                    entity_ids: [device_tracker.phone, sensor.phone_next_alarm]
                sink:
                  agent:
                    type: webhook
                    url: http://127.0.0.1:9/hooks
                    match: [gmail.*, google.calendar.event.created]
                    max_retries: 10
                    retry_interval: 60.0
                    ttl_enabled: true
                    default_ttl: 24h
                    event_ttl: {"gmail.*": 30d}
                    headers: {Authorization: "Bearer ${HOME_ASSISTANT_TOKEN}"}
                    payload: {message: "Something happened: $root", subject: "#root.data.subject"}
                  script:
                    type: command
                    command: "handle --id #root.event_id --data '$root.data'"
                    batch_command: [handle-many, "$root"]
                    batch_threshold: 50
                    retry_interval: 5m
                    ttl_enabled: false
                  warehouse:
                    type: http_pull
                    path: {extract: /fetch, mark_processed: /acknowledge}
                  live: {type: sse, path: "", heartbeat_timeout: 30.0}
                """))
        .contains("is valid");
  }

  @Test
  void anotherSourceIsRefusedByName() throws IOException {
    assertThat(check("sources:\n  fio: {token: secret}\nsink: {}\n"))
        .contains("fio", "http_poll")
        .doesNotContain("is valid");
  }

  private String check(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("config.yaml"), yaml);
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(), out, out, Map.of("HOME_ASSISTANT_TOKEN", "a-token"));
    Main.run(terminal, "check", "--config", file.toString());
    return text.toString();
  }
}
