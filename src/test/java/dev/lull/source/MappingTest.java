package dev.lull.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import java.util.List;
import org.junit.jupiter.api.Test;

class MappingTest {

  @Test
  void anXmlElementWithAttributesStandsForItsText() {
    List<Event> events =
        TrialSource.of(
                """
                type: http
                map:
                  split: body.channel.item
                  event_type: "'post'"
                  event_id: item.guid
                  entity_id: "'post:' + #text(item.guid)"
                  occurred_at: item.pubDate
                """)
            .events(
                """
                <channel>
                  <item><guid isPermaLink="false">a</guid><pubDate x="y">1 Jan 2027 10:00 GMT</pubDate></item>
                  <item><guid>b</guid></item>
                </channel>
                """,
                "Content-Type: application/rss+xml");

    assertThat(events).map(Event::id).containsExactly("a", "b");
    assertThat(events).map(Event::entityId).containsExactly("post:a", "post:b");
    assertThat(events.get(0).occurredAt()).isEqualTo("2027-01-01T10:00:00Z");
  }

  @Test
  void timezoneIsThatOfTimesWhichNameNone() {
    List<Event> events =
        TrialSource.of(
                """
                type: http
                timezone: Europe/Berlin
                map:
                  split: "#csv(body)"
                  event_type: "#time(item.at, 'HH:mm')"
                  entity_id: "#latest({item.at})"
                  occurred_at: item.at
                """)
            .events(
                "at\n2027-07-01 12:00\n2027-07-01T10:00Z\n1 Jul 2027 10:00 GMT\n1814436000",
                "Content-Type: text/plain");

    assertThat(events)
        .hasSize(4)
        .map(event -> event.type() + " " + event.entityId() + " " + event.occurredAt())
        .containsOnly("10:00 2027-07-01T10:00:00Z 2027-07-01T10:00:00Z");
    assertThat(
            TrialSource.of("type: http\ntimezone: Asia/Tokyo")
                .event("{\"event_type\":\"e\",\"occurred_at\":\"2027-07-01\"}")
                .occurredAt())
        .isEqualTo("2027-06-30T15:00:00Z");
  }
}
