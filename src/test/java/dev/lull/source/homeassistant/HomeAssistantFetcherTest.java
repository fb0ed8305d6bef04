package dev.lull.source.homeassistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.fetch.TlsRelay;
import dev.lull.support.json.Json;
import dev.lull.testing.Certificates;
import dev.lull.testing.Client;
import dev.lull.testing.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class HomeAssistantFetcherTest {

  private static final String DOOR = "binary_sensor.door";

  private final FakeHomeAssistant home = new FakeHomeAssistant();
  private final InMemoryFetch fetch = new InMemoryFetch(following("'*'"));

  @AfterEach
  void stop() {
    fetch.close();
    home.close();
  }

  @Test
  void theFirstRunReleasesNothingAndThenEachChangeOfValue() {
    home.set(DOOR, "off");
    assertThat(fetch.poll()).isEmpty();

    home.set(DOOR, "off", "battery", 80);
    home.set(DOOR, "on");

    Event event = fetch.await(1).get(0);
    assertThat(event.id()).isEqualTo(DOOR + "-2026-03-01T12:00:03.000001+00:00");
    assertThat(event.type()).isEqualTo("home_assistant.entity_update");
    assertThat(event.entityId()).isEqualTo(DOOR);
    assertThat(event.occurredAt()).isEqualTo(Instant.parse("2026-03-01T12:00:03.000001Z"));
    assertThat(event.data().toString())
        .isEqualTo(
            Client.json(
                "{'entity_id':'binary_sensor.door','state':'on','kind':'generic_sensor_update',"
                    + "'old_state':'off','new_state':'on',"
                    + "'last_updated':'2026-03-01T12:00:03.000001+00:00'}"));
  }

  @Test
  void eachKindOfEntityHasItsOwnTypeAndData() {
    home.set("device_tracker.phone", "home", "latitude", 1, "longitude", 2, "gps_accuracy", 5);
    fetch.poll();

    home.set("device_tracker.phone", "work", "latitude", 3, "longitude", 2, "gps_accuracy", 5);
    home.set("sensor.phone_geocoded_location", "1 High St", "locality", "Leeds");
    home.set("sensor.phone_next_alarm", "2026-03-02T06:00:00+00:00", "package", "clock");
    home.set("sensor.freezer", "-18");

    List<Event> events = fetch.await(4);
    assertThat(events)
        .extracting(event -> event.type() + " " + event.data().at("state").asText())
        .containsExactly(
            "home_assistant.zone_update work",
            "home_assistant.geocoded_location_update 1 High St",
            "home_assistant.next_alarm_changed 2026-03-02T06:00:00+00:00",
            "home_assistant.generic_sensor_update -18");
    assertThat(events.get(0).data().members())
        .containsEntry("coords_changed", Json.of(true))
        .containsEntry("gps_accuracy_changed", Json.of(false))
        .containsEntry("latitude", Json.of(3));
    assertThat(events.get(1).data().at("locality").asText()).isEqualTo("Leeds");
    assertThat(events.get(2).data().members())
        .containsEntry("old_alarm_utc", Json.NULL)
        .containsEntry("package", Json.of("clock"));
  }

  @Test
  void aDeviceThatDropsOutHasChangedOnlyIfItComesBackDifferent() {
    home.set(DOOR, "off");
    fetch.poll();

    List.of("unavailable", "unknown", "off").forEach(value -> home.set(DOOR, value));
    home.remove(DOOR);
    List.of("off", "unavailable", "on").forEach(value -> home.set(DOOR, value));

    assertThat(changes(fetch.await(1))).containsExactly("door unavailable>on");
  }

  @Test
  void withoutAHistoryWhatDiffersIsReleasedAndTheGapIsReported() {
    home.hasHistory = false;
    home.set(DOOR, "off");
    home.set("light.hall", "off");
    fetch.poll();
    home.dropConnections();
    assertThat(failure()).hasMessageContaining("connection");

    home.set(DOOR, "on");
    home.set("light.new", "on");
    home.renewTimes();

    assertThat(changes(fetch.poll())).containsExactly("door off>on", "new >on");
    assertThat(fetch.warnings().get("gap")).contains("no history for 3 entities");
    fetch.restart();
    assertThat(fetch.poll()).isEmpty();
  }

  @Test
  void whatCameAndWentWhileLullWasAwayIsReadFromTheHistory() {
    home.set(DOOR, "off");
    home.set("device_tracker.phone", "home");
    home.set("light.hall", "off");
    fetch.poll();
    fetch.restart();
    List.of("on", "off", "unavailable", "off").forEach(value -> home.set(DOOR, value));
    home.set("device_tracker.phone", "shop", "latitude", 3);
    home.set("device_tracker.phone", "home");

    List<Event> events = fetch.poll();

    assertThat(changes(events))
        .containsExactly("door off>on", "door on>off", "phone home>shop", "phone shop>home");
    assertThat(events.get(0).id()).isEqualTo(DOOR + "-2026-03-01T12:00:04.000001+00:00");
    assertThat(events.get(2).data().at("latitude")).isEqualTo(Json.of(3));
    assertThat(home.historyRequests.toString()).doesNotContain("light.hall");
    assertThat(fetch.warnings()).isEmpty();
    fetch.restart();
    assertThat(fetch.poll()).isEmpty();
  }

  @Test
  void aHomeAssistantThatIsStartingIsWaitedForSoThatAllItsEntitiesGetTheirHistory() {
    home.set(DOOR, "off");
    home.set("light.hall", "off");
    fetch.poll();
    fetch.restart();
    List.of("on", "off").forEach(value -> home.set(DOOR, value));
    home.remove(DOOR);
    home.starting = true;

    fetch.stepUntil(
        () -> {
          fetch.advance(Duration.ofSeconds(1));
          home.set("light.hall", "off");
          return home.configRequests.get() > 2;
        });
    home.set(DOOR, "unavailable");
    home.starting = false;
    fetch.advance(Duration.ofSeconds(1));

    assertThat(changes(fetch.poll())).containsExactly("door off>on", "door on>off");
    assertThat(fetch.warnings()).isEmpty();
  }

  @Test
  void anEntityThatAppearsOnlyAfterTheStartIsReported() {
    home.set(DOOR, "off");
    fetch.poll();
    fetch.restart();
    home.remove(DOOR);
    fetch.poll();

    home.set("light.new", "on");
    home.set(DOOR, "on");

    assertThat(changes(fetch.await(2))).containsExactly("new >on", "door off>on");
    assertThat(fetch.warnings()).doesNotContainKey("light.new");
    assertThat(fetch.warnings().get(DOOR)).contains("its history was not read");
  }

  @Test
  void aLaggingRecorderIsWaitedForAndNewChangesDoNotOvertakeIt() {
    home.set(DOOR, "off");
    fetch.poll();
    fetch.restart();
    home.setRecorderLags(true);
    List.of("on", "off").forEach(value -> home.set(DOOR, value));
    fetch.stepUntil(() -> !home.historyRequests.isEmpty());
    home.set(DOOR, "jammed");
    home.setRecorderLags(false);
    fetch.step();
    fetch.advance(Duration.ofSeconds(1));

    assertThat(changes(fetch.await(3)))
        .containsExactly("door off>on", "door on>off", "door off>jammed");
  }

  @Test
  void anEntityThatTheRecorderLeavesOutIsNotWaitedForLong() {
    home.set(DOOR, "off");
    fetch.poll();
    fetch.restart();
    home.setRecorderLags(true);
    home.set(DOOR, "on");
    fetch.stepUntil(() -> !home.historyRequests.isEmpty());
    fetch.advance(Duration.ofSeconds(7));

    assertThat(changes(fetch.poll())).containsExactly("door off>on");
    assertThat(fetch.warnings().get("gap")).contains("no history for 1 entities");
  }

  @Test
  void aLongGapIsReadAnEntityAtATimeAndABrokenCatchUpRepeatsNothing() {
    List<String> doors = List.of("lock.a", "lock.b");
    doors.forEach(door -> home.set(door, "0"));
    fetch.poll();
    fetch.restart();
    home.advance(Duration.ofDays(3));
    List.of("1", "2").forEach(value -> doors.forEach(door -> home.set(door, value)));
    assertThat(changes(fetch.await(2))).containsExactly("a 0>1", "a 1>2");

    fetch.restart();

    assertThat(changes(fetch.poll())).containsExactly("b 0>1", "b 1>2");
    assertThat(fetch.warnings().get("gap")).contains("only the last day");
  }

  @Test
  void anAddressCountsOnceItIsFarEnoughFromTheLastThatCounted() {
    String phone = "sensor.phone_geocoded_location";
    home.set(phone, "1 High St", "location", List.of(53.8, -1.55));
    fetch.restart(following("'*', location_threshold_meters: 100.0"));
    fetch.poll();

    // Each step is 67 meters.
    home.set(phone, "2 High St", "location", List.of(53.8006, -1.55));
    home.set(phone, "3 High St", "location", List.of(53.8012, -1.55));
    home.set(phone, "4 High St", "location", List.of(53.8018, -1.55));
    home.set(phone, "Somewhere");

    assertThat(fetch.await(2))
        .extracting(event -> event.data().at("state").asText())
        .containsExactly("3 High St", "Somewhere");
  }

  @Test
  void anIphonesAttributesAreReadUnderItsOwnNames() {
    String phone = "sensor.iphone_geocoded_location";
    home.set(phone, "1 High St", "Location", List.of(53.8, -1.55));
    fetch.restart(following("'*', location_threshold_meters: 100"));
    fetch.poll();

    home.set(phone, "2 High St", "Location", List.of(53.8006, -1.55));
    home.set(phone, "3 High St", "Location", List.of(53.8012, -1.55), "Postal Code", "LS1");

    assertThat(fetch.await(1).get(0).data().members())
        .containsEntry("state", Json.of("3 High St"))
        .containsEntry("postal_code", Json.of("LS1"));
  }

  @Test
  void aCancelledAlarmIsAChangeAndARestartIsNot() {
    String alarm = "sensor.pixel_next_alarm";
    home.set(alarm, "unavailable");
    fetch.poll();

    home.set(alarm, "06:00", "Local Time", "seven");
    home.set(alarm, "unavailable", "restored", true);
    home.set(alarm, "06:00");
    home.set(alarm, "unavailable");
    home.set(alarm, "08:00");

    List<Event> events = fetch.await(2);
    assertThat(events.get(0).data().at("local_time").asText()).isEqualTo("seven");
    assertThat(events.get(1).data().members())
        .containsEntry("old_alarm_utc", Json.of("06:00"))
        .containsEntry("new_alarm_utc", Json.of("unavailable"));
  }

  @Test
  void aChangeThatOvertakesTheListOfStatesHidesNoEarlierOne() {
    home.set(DOOR, "off");
    fetch.poll();
    fetch.restart();
    home.set(DOOR, "on");
    home.beforeStates = () -> home.set(DOOR, "off");

    assertThat(changes(fetch.poll())).containsExactly("door off>on", "door on>off");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitInDoubtNeitherLosesNorRepeatsAChange(boolean stored) {
    home.set(DOOR, "off");
    fetch.poll();
    fetch.failNextCommit(stored);
    home.set(DOOR, "on");
    assertThatThrownBy(() -> fetch.stepUntil(() -> false))
        .isInstanceOf(InMemoryFetch.CommitFailed.class);

    assertThat(changes(fetch.poll())).containsExactly("door off>on");
  }

  @Test
  void aWiderListTakesABaselineOfWhatItAdds() {
    home.set(DOOR, "off");
    home.set("light.hall", "off");
    fetch.restart(following("[binary_sensor.*, switch.typo]"));
    fetch.poll();
    assertThat(fetch.snapshots()).containsOnlyKeys(DOOR);
    assertThat(fetch.warnings().get("entity_ids")).contains("switch.typo");

    fetch.restart(following("'*'"));
    home.set(DOOR, "on");

    assertThat(changes(fetch.poll())).containsExactly("door off>on");
    assertThat(fetch.warnings()).doesNotContainKey("entity_ids");
  }

  @Test
  void snapshotsHoldNothingThatIsRedactedAndStillFindChanges() {
    home.set("device_tracker.phone", "clinic", "latitude", 53.8008);
    fetch.poll();
    fetch.redacting("data.new_state", "data.latitude").restart();
    assertThat(fetch.poll()).isEmpty();
    assertThat(fetch.snapshots().toString()).doesNotContain("clinic", "53.8008");

    fetch.restart();
    home.set("device_tracker.phone", "home");

    assertThat(changes(fetch.poll())).containsExactly("phone >home");
    fetch.erase("device_tracker.phone");
    assertThat(fetch.snapshots()).isEmpty();
  }

  @Test
  void aRefusedTokenIsNotTriedAgainSoon() {
    fetch.restart(fetcher("{url: '%s', access_token: wrong-token, entity_ids: a}", home.url()));

    FetchException failure = failure();

    assertThat(failure).hasMessage("Home Assistant refused the access token");
    assertThat(failure.minimumPause()).isEqualTo(Duration.ofDays(1));
    assertThat(home.failedLogins).hasValue(1);
  }

  @Test
  void aConnectionThatHasGoneSilentIsFoundOut() {
    fetch.poll();
    home.frozen = true;

    fetch.advance(Duration.ofSeconds(31));
    fetch.step();
    fetch.advance(Duration.ofSeconds(31));

    assertThat(failure()).hasMessage("Home Assistant has stopped answering");
    Wait.until(() -> assertThat(home.pings).hasValue(1));
  }

  @Test
  void theAddressOfTheFrontPageWorksAndAWrongOneIsExplained() {
    String settings = "{url: '%s', access_token: " + FakeHomeAssistant.TOKEN + ", entity_ids: a}";
    fetch.restart(fetcher(settings, "http://127.0.0.1:" + home.getPort() + "/"));
    assertThat(fetch.poll()).isEmpty();

    fetch.restart(fetcher(settings, "ws://127.0.0.1:" + home.getPort() + "/lovelace"));
    assertThat(failure()).hasMessageContaining("answered 404");
    assertThatThrownBy(() -> fetcher(settings, "home.local:8123")).hasMessageContaining("ws://");
  }

  @Test
  void aPrivateAuthorityIsTrustedOnlyIfItIsNamed(@TempDir Path folder) throws Exception {
    Certificates certificates = new Certificates(folder);
    String settings = "{url: 'https://%s', entity_ids: a, access_token: " + FakeHomeAssistant.TOKEN;
    try (TlsRelay relay = new TlsRelay(certificates.issue("127.0.0.1"), home.url())) {
      fetch.restart(fetcher(settings + "}", relay.address()));
      assertThat(failure()).hasMessageContaining("certification path");

      fetch.restart(
          fetcher(settings + ", ca_file: " + certificates.file("ca.pem") + "}", relay.address()));
      assertThat(fetch.poll()).isEmpty();
    }
  }

  @Test
  void fiveThousandEntitiesAreComparedPageByPage() {
    for (int i = 0; i < 5000; i++) {
      home.set("sensor.s" + i, "1");
    }
    assertThat(fetch.poll()).isEmpty();
    fetch.restart();
    home.set("sensor.s4999", "2");

    assertThat(changes(fetch.poll())).containsExactly("s4999 1>2");
  }

  private FetchException failure() {
    return catchThrowableOfType(FetchException.class, () -> fetch.stepUntil(() -> false));
  }

  private HomeAssistantFetcher following(String entityIds) {
    return fetcher(
        "{url: '%s', access_token: " + FakeHomeAssistant.TOKEN + ", entity_ids: " + entityIds + "}",
        home.url());
  }

  private static HomeAssistantFetcher fetcher(String yaml, String url) {
    return new HomeAssistantFetcher(InMemoryFetch.section(yaml.replace("%s", url)));
  }

  private static List<String> changes(List<Event> events) {
    return events.stream()
        .map(
            event ->
                "%s %s>%s"
                    .formatted(
                        event.entityId().replaceFirst(".*\\.", ""),
                        event.data().at("old_state").asText(),
                        event.data().at("new_state").asText()))
        .toList();
  }
}
