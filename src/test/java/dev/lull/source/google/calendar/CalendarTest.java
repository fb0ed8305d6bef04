package dev.lull.source.google.calendar;

import static dev.lull.source.google.standin.CalendarStandIn.attendee;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.google.SourceFixture;
import dev.lull.source.google.standin.CalendarStandIn;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class CalendarTest extends SourceFixture {

  private final CalendarStandIn calendar = google.calendar;
  private final Instant today = Instant.now();

  CalendarTest() {
    super(CalendarSource::read);
  }

  @Test
  void tellsEachOfTheFourThingsThatHappenToAnEntry() {
    calendar.create("old", day(1));
    start("");

    calendar.create(
        "a",
        day(2),
        "attendees",
        List.of(
            attendee("Bob@example.com", "needsAction"), attendee("eve@example.com", "accepted")));
    Event created = pollOne();
    assertThat(List.of(created.id(), created.type(), created.entityId()))
        .containsExactly("gcal:primary:a:6:created", "google.calendar.event.created", "a");
    assertThat(text(created.data()))
        .startsWith(
            "{'event_id':'a','calendar_id':'primary','summary':'Meeting','start':{'dateTime':'%s'},'recurrence':[],'recurring_event_id':null,'event':{'id':'a',"
                .formatted(day(2)));
    assertThat(text(created.meta())).isEqualTo("{'calendar_id':'primary'}");

    calendar.set("a", "summary", "Lunch", "location", "Park", "sequence", 1);
    Event updated = pollOne();
    assertThat(updated.type()).isEqualTo("google.calendar.event.updated");
    assertThat(text(updated.data().at("changes")))
        .isEqualTo(
            "{'location':{'before':null,'after':'Park'},'summary':{'before':'Meeting','after':'Lunch'}}");

    calendar.set(
        "a",
        "attendees",
        List.of(attendee("eve@example.com", "accepted"), attendee("Bob@example.com", "declined")));
    Event answered = pollOne();
    assertThat(answered.type()).isEqualTo("google.calendar.event.rsvp_changed");
    assertThat(text(answered.data().at("rsvp_changes")))
        .isEqualTo("[{'attendee':'bob@example.com','before':'needsAction','after':'declined'}]");

    calendar.cancel("a");
    Event deleted = pollOne();
    assertThat(deleted.type()).isEqualTo("google.calendar.event.deleted");
    assertThat(text(deleted.data().at("event"))).isEqualTo("{'id':'a','status':'cancelled'}");
    assertThat(deleted.data().at("summary").asText()).isEqualTo("Lunch");
    assertThat(deleted.data().at("previous", "location").asText()).isEqualTo("Park");

    calendar.cancel("a");
    calendar.set("old");
    assertThat(poll()).isEmpty();
    calendar.create("a", day(2));
    assertThat(poll()).containsExactly("created a");
  }

  @Test
  void theSameVersionInAnotherTimeZoneIsNoChange() {
    calendar.create("a", day(1), "etag", "\"1\"");
    start("");
    String elsewhere = day(1).atOffset(ZoneOffset.ofHours(2)).toString();
    calendar.set("a", "etag", "\"1\"", "start", Json.object("dateTime", elsewhere));

    assertThat(poll()).isEmpty();
  }

  @Test
  void ageCountsFromTheLastPollSoThatAnOutageLosesNothing() {
    calendar.create("past", day(-3));
    calendar.create("soon", day(1));
    calendar.create("later", day(20));
    calendar.create("pulled-back", day(20));
    start("");
    calendar.set("past", "summary", "Changed");
    calendar.set("soon", "summary", "Changed");
    calendar.move("pulled-back", day(-5));
    advance(Duration.ofDays(10));
    assertThat(poll()).containsExactly("updated soon", "updated pulled-back");

    calendar.set("soon", "summary", "Over by now");
    calendar.set("later", "summary", "Changed");
    assertThat(poll()).containsExactly("updated later");
  }

  @Test
  void withoutAnAgeThePastCountsToo() {
    calendar.create("past", day(-300));
    start("max_event_age_days: null");
    calendar.set("past", "summary", "Changed");

    assertThat(poll()).containsExactly("updated past");
  }

  @Test
  void theSameChangeToASeriesIsOneEventAndOtherChangesAreKept() {
    start("");
    for (int week = 0; week < 5; week++) {
      calendar.create("s_" + week, day(1 + 7 * week), "recurringEventId", "s");
    }
    Event created = pollOne();
    assertThat(text(created.meta().at("occurrences"))).isEqualTo("['s_0','s_1','s_2','s_3','s_4']");

    for (int week = 0; week < 3; week++) {
      calendar.move("s_" + week, day(2 + 7 * week));
    }
    calendar.set("s_3", "summary", "Review");
    calendar.cancel("s_4");
    assertThat(poll()).containsExactly("updated s_0", "updated s_3", "deleted s_4");

    calendar.set("s_0", "status", "cancelled", "updated", day(-1));
    calendar.set("s_1", "status", "cancelled", "updated", today);
    calendar.set("s_2", "status", "cancelled", "updated", today);
    assertThat(poll()).containsExactly("deleted s_0", "deleted s_1");
  }

  @Test
  void eachCalendarHasItsOwnSettingsAndIds() {
    String team = "en.team#holiday@group.example";
    calendar.addCalendar(team);
    start(
        """
        calendar_ids: [primary, '%1$s']
        calendar_overrides:
          '%1$s': {collapse_recurring_events: false, show_deleted: false}
        """
            .formatted(team));
    for (String id : List.of("s_0", "s_1", team + "/s_0", team + "/s_1")) {
      calendar.create(id, day(1), "recurringEventId", "s", "etag", "\"1\"");
    }
    assertThat(source.poll()).extracting(Event::id).doesNotHaveDuplicates().hasSize(3);

    calendar.cancel(team + "/s_0");
    assertThat(poll()).isEmpty();

    source.restart(fetcher(""));
    poll();
    assertThat(source.snapshots()).hasSize(2);
  }

  @Test
  void entriesWithOneIdInTwoCalendarsAreTwoEntities() {
    calendar.addCalendar("team");
    calendar.create("team/old", day(1));
    start("calendar_ids: [primary, team]");
    calendar.create("abc12", day(1));
    calendar.create("team/abc12", day(1));

    assertThat(source.poll())
        .extracting(event -> event.entityId() + " in " + event.data().at("calendar_id").asText())
        .containsExactly("abc12 in primary", "team:abc12 in team");

    source.erase("team:abc12");
    assertThat(source.snapshots()).hasSize(2);
  }

  @Test
  void aCalendarThatCannotBeReadHoldsUpNoOtherAndAloneFailsTheSource() {
    start("calendar_ids: [mistyped, primary]");
    calendar.create("a", day(1));
    assertThat(poll()).containsExactly("created a");
    assertThat(source.warnings().get("calendar mistyped")).contains("HTTP 404", "list-calendars");

    source.close();
    source = new InMemoryFetch(fetcher("calendar_ids: mistyped"));
    assertThat(failure()).hasMessageContaining("HTTP 404");
  }

  @Test
  void filtersDropAnEntryUpToItsCancellation() {
    start(
        """
        filters:
          - focus: {in: summary, regex: '.*focus time.*'}
          - vendor: {in: attendees, contains: '@vendor.example'}
          - boss: {in: organizer, contains: boss@}
          - remote: {in: location, contains: zoom}
          - bot: {in: description, contains: automatically}
        """);
    calendar.create("a", day(1), "summary", "Focus Time");
    calendar.create("b", day(1), "attendees", List.of(attendee("x@vendor.example", "accepted")));
    calendar.create("c", day(1), "organizer", attendee("boss@example.com", null));
    calendar.create("d", day(1), "location", "Zoom");
    calendar.create("e", day(1), "description", "Made automatically");
    calendar.create("f", day(1));
    assertThat(poll()).containsExactly("created f");

    calendar.cancel("a");
    assertThat(poll()).isEmpty();
  }

  @Test
  void afterALostTokenItComparesWithTheSnapshots() {
    List.of("edited", "gone", "same", "postponed").forEach(id -> calendar.create(id, day(5)));
    calendar.create("nearing", day(32));
    start("max_into_future: 30d");
    calendar.set("edited", "summary", "Changed");
    calendar.cancel("gone");
    calendar.move("postponed", day(100));
    calendar.create("new", day(6));
    advance(Duration.ofDays(10));
    calendar.expireTokens();

    assertThat(poll())
        .containsExactlyInAnyOrder(
            "updated edited", "deleted gone", "updated postponed", "created new");
    assertThat(source.warnings().get("calendar primary token"))
        .contains("compared with their snapshots");
    assertThat(poll()).isEmpty();
  }

  @Test
  void theHorizonMovesOnWithoutEventsAndWhatIsOverIsForgotten() {
    calendar.create("near", day(1));
    calendar.create("far", day(40));
    calendar.create("farther", day(400));
    calendar.create("s_9", day(400), "recurringEventId", "s");
    start("max_into_future: 30d");
    for (int i = 0; i < 2; i++) {
      advance(Duration.ofDays(10));
      assertThat(poll()).isEmpty();
    }
    assertThat(source.snapshots()).hasSize(1);

    List.of("far", "farther", "s_9").forEach(id -> calendar.set(id, "summary", "Changed"));
    assertThat(source.poll())
        .extracting(event -> event.entityId() + " " + text(event.data().at("changes")))
        .containsExactly(
            "far {'summary':{'before':'Meeting','after':'Changed'}}", "farther {}", "s_9 {}");
  }

  @Test
  void anEditOfASeriesIsToldByItsNearOccurrencesAndOneOfAFarOccurrenceByItself() {
    calendar.create("s_1", day(1), "recurringEventId", "s");
    Instant created = google.now().minusSeconds(60);
    calendar.create("s_8", day(300), "recurringEventId", "s", "created", created);
    calendar.create("s_9", day(400), "recurringEventId", "s", "created", created);
    start("max_into_future: 30d");
    Instant edited = google.now();
    List.of("s_8", "s_1").forEach(id -> calendar.set(id, "summary", "All", "updated", edited));
    calendar.set("s_9", "summary", "Only this", "updated", edited.plusSeconds(1));

    assertThat(poll()).containsExactly("updated s_1", "updated s_9");
  }

  @Test
  void aTokenThatGoogleCannotReadIsReplacedLikeOneThatHasExpired() {
    calendar.create("a", day(1));
    start("");
    calendar.set("a", "summary", "Changed");
    google.refuse(call -> call.has("syncToken"), 400, "invalid");

    assertThat(poll()).containsExactly("updated a");
    assertThat(source.warnings()).containsOnlyKeys("calendar primary token");
  }

  @Test
  void changingTheSettingsMakesNoEventsAndLosesNone() {
    calendar.create("near", day(1));
    calendar.create("far", day(100));
    calendar.create("past", day(-10));
    start("max_into_future: 30d");
    for (String settings :
        List.of(
            "max_into_future: 200d\nmax_event_age_days: 30",
            "max_into_future: 10d",
            "single_events: false")) {
      calendar.set("near", "summary", settings);
      source.restart(fetcher(settings));
      advance(Duration.ofHours(1));
      assertThat(poll()).containsExactly("updated near");
      assertThat(poll()).isEmpty();
    }
    calendar.set("far", "summary", "Changed");
    assertThat(pollOne().data().at("changes", "summary", "before").asText()).isEqualTo("Meeting");
  }

  @Test
  void manyAttendeesCanBeCountedInsteadOfNamed() {
    start("attendee_detail_limit: 1");
    calendar.create(
        "a",
        day(1),
        "attendees",
        List.of(attendee("b@x.org", "accepted"), attendee("c@x.org", "needsAction")));
    assertThat(text(pollOne().data().at("event", "attendees")))
        .isEqualTo("{'total':2,'by_state':{'accepted':1,'needsAction':1}}");

    calendar.set(
        "a",
        "attendees",
        List.of(attendee("b@x.org", "accepted"), attendee("c@x.org", "declined")));
    assertThat(text(pollOne().data().at("rsvp_changes")))
        .isEqualTo("{'changed':1,'before':{'needsAction':1},'after':{'declined':1}}");
  }

  @Test
  void snapshotsHoldNothingThatIsRedactedAndStillShowChanges() {
    calendar.create(
        "a",
        day(1),
        "description",
        "Secret",
        "attendees",
        List.of(attendee("secret@x.org", "needsAction")));
    start("", "data.event.description", "data.event.attendees");
    assertThat(source.snapshots().toString()).doesNotContainIgnoringCase("secret");

    calendar.set("a", "attendees", List.of(attendee("secret@x.org", "accepted")));
    assertThat(poll()).containsExactly("rsvp_changed a");
    calendar.set("a", "description", "Other");
    assertThat(pollOne().data().at("changes").members()).containsOnlyKeys("description");
  }

  private Instant day(int days) {
    return today.plus(Duration.ofDays(days));
  }
}
