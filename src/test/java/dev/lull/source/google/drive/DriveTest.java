package dev.lull.source.google.drive;

import static dev.lull.source.google.standin.DriveStandIn.BOB;
import static dev.lull.source.google.standin.DriveStandIn.DOC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.google.SourceFixture;
import dev.lull.source.google.standin.DriveStandIn;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DriveTest extends SourceFixture {

  private final DriveStandIn drive = google.drive;

  DriveTest() {
    super(DriveSource::read);
  }

  @Test
  void tellsEachOfTheSevenThingsThatHappenToAFile() {
    start("");

    drive.create(
        "a",
        "description",
        "Plans",
        "webViewLink",
        "https://drive.example/a",
        "size",
        "12",
        "lastModifyingUser",
        BOB,
        "createdTime",
        "2027-01-01T10:00:00.000Z",
        "modifiedTime",
        "2027-01-01T11:00:00.000Z");
    Event created = pollOne();
    assertThat(created.id()).isEqualTo("drive-a-google.drive.file_created-1");
    assertThat(created.entityId()).isEqualTo("a");
    assertThat(text(created.data()))
        .isEqualTo(
            "{'fileId':'a','name':'File a','mimeType':'application/pdf','parentIds':['root'],"
                + "'owners':[{'displayName':'Ada','emailAddress':'ada@example.com'}],"
                + "'modificationDate':'2027-01-01T11:00:00.000Z','description':'Plans',"
                + "'lastModifyingUser':{'displayName':'Bob','emailAddress':'bob@example.com'},"
                + "'webViewLink':'https://drive.example/a','size':'12','createdTime':'2027-01-01T10:00:00.000Z'}");

    drive.edit("a");
    assertThat(poll()).containsExactly("updated a");

    drive.set("a", "parents", List.of("archive"));
    assertThat(text(pollOne().data().at("parentIds")))
        .isEqualTo("{'before':['root'],'after':['archive']}");

    drive.set("a", "trashed", true);
    Event trashed = pollOne();
    assertThat(trashed.type()).isEqualTo("google.drive.file_trashed");
    assertThat(text(trashed.data())).endsWith("'trashedBefore':false,'trashedAfter':true}");

    drive.set("a", "trashed", false);
    assertThat(poll()).containsExactly("untrashed a");

    drive.receive("b");
    Event shared = pollOne();
    assertThat(shared.type()).isEqualTo("google.drive.file_shared_with_you");
    assertThat(shared.data().at("sharingUser")).isEqualTo(BOB);

    drive.delete("a");
    Event removed = pollOne();
    assertThat(removed.type()).isEqualTo("google.drive.file_removed");
    assertThat(text(removed.data()))
        .isEqualTo(
            "{'fileId':'a','lastKnownName':'File a','lastKnownMimeType':'application/pdf','lastKnownParentIds':['archive']}");
    assertThat(source.snapshots()).containsOnlyKeys("file:b");
    assertThat(source.warnings()).isEmpty();
  }

  @Test
  void trashingIsTheLastWordOfAPollThatSawMore() {
    drive.create("a");
    start("");
    drive.edit("a");
    drive.set("a", "trashed", true, "parents", List.of("other"));
    drive.create("b", "trashed", true);

    assertThat(poll())
        .containsExactly("moved a", "updated a", "trashed a", "created b", "trashed b");
  }

  @Test
  void someChangesAreNoNews() {
    drive.create("folder", "mimeType", "application/vnd.google-apps.folder");
    drive.create("a");
    start("");
    drive.edit("folder");
    drive.set("a", "starred", true);
    drive.create(
        "opened-by-link",
        "ownedByMe",
        false,
        "parents",
        null,
        "permissions",
        List.of(Json.object("type", "anyone")));
    drive.create("came-and-went");
    drive.delete("came-and-went");
    assertThat(poll()).isEmpty();

    drive.set("opened-by-link", "sharingUser", BOB, "sharedWithMeTime", google.now());
    assertThat(poll()).containsExactly("shared_with_you opened-by-link");
  }

  @Test
  void aFileInAFolderThatTheUserMayOnlyViewCounts() {
    drive.create("a", "ownedByMe", false, "parents", List.of("bobs-folder"));
    start("");
    drive.edit("a");

    assertThat(poll()).containsExactly("updated a");
  }

  @Test
  void aDocumentThatIsTooLongToExportHasNoDiffAndIsNoFault() {
    drive.createText("a", DriveStandIn.DOC, "One");
    start("bootstrap_mode: full_snapshot");
    google.refuse(call -> call.path().endsWith("/export"), 403, "exportSizeLimitExceeded");
    drive.edit("a");

    assertThat(pollOne().data().find("contentDiff")).isNull();
    assertThat(source.warnings()).isEmpty();
    assertThat(source.snapshots()).containsOnlyKeys("file:a");
  }

  @Test
  void aBaselineKnowsEveryFileAcrossPagesAndInTheTrash() {
    List.of("a", "b", "c", "d", "e").forEach(drive::create);
    drive.create("f", "trashed", true);
    start("");
    drive.edit("e");
    drive.set("f", "trashed", false);

    assertThat(poll()).containsExactly("updated e", "untrashed f");
  }

  @Test
  void changesDuringTheBaselineAreReleasedWhetherOrNotItHadPassedTheFile() {
    List.of("a", "b", "c", "d").forEach(drive::create);
    google.before(
        call -> {
          if (call.get("pageToken").equals("empty2")) {
            drive.edit("a");
            drive.edit("d");
            drive.create("e");
          }
        });
    source = new InMemoryFetch(fetcher(""));

    assertThat(poll()).containsExactly("updated a", "updated d", "created e");
    assertThat(poll()).isEmpty();
  }

  @Test
  void aListingWhosePageHasExpiredStartsOver() {
    List.of("a", "b", "c").forEach(drive::create);
    google.refuse(call -> call.get("pageToken").equals("at2"), 400, "invalid");
    source = new InMemoryFetch(fetcher(""));
    assertThat(failure()).isNotNull();

    AtomicInteger firstPages = new AtomicInteger();
    google.before(
        call ->
            firstPages.addAndGet(call.path().endsWith("/files") && !call.has("pageToken") ? 1 : 0));
    assertThat(poll()).isEmpty();
    assertThat(firstPages).hasValue(1);
    assertThat(source.snapshots()).hasSize(3);
  }

  @Test
  void withoutABaselineOldFilesLookCreated() {
    drive.create("a");
    drive.create("b");
    drive.receive("c");
    start("bootstrap_mode: off");
    assertThat(source.snapshots()).isEmpty();
    drive.edit("a");
    drive.delete("b");
    drive.edit("c");
    drive.receive("d");

    assertThat(poll()).containsExactly("created a", "removed b", "created c", "shared_with_you d");
  }

  @Test
  void filtersDropAFileToTheEndAndARenameOutOfThemIsNoCreation() {
    start(
        """
        filters:
          - drafts: {in: name, regex: '^draft\\b'}
          - private: {in: parent_id, contains: SECRET}
          - one: {in: file_id, contains: ignored}
        """);
    drive.create("a", "name", "Draft of a letter");
    drive.create("b", "parents", List.of("secret-folder"));
    drive.create("ignored");
    assertThat(poll()).isEmpty();

    drive.set("a", "name", "Letter", "modifiedTime", google.now());
    drive.delete("b");
    assertThat(poll()).containsExactly("updated a");
  }

  @Test
  void eachSharedDriveHasItsOwnLogAndAMoveBetweenLogsIsNoRemoval() {
    List.of("one", "two", "three").forEach(drive::join);
    drive.create("a", "driveId", "one", "ownedByMe", false);
    drive.create("b");
    start("");

    drive.edit("a");
    drive.create("c", "driveId", "three", "ownedByMe", false);
    drive.set("b", "driveId", "two", "parents", List.of("two"));
    assertThat(poll()).containsExactly("updated a", "created c", "moved b");

    drive.set("b", "driveId", null, "parents", List.of("root"));
    drive.delete("a");
    assertThat(poll()).containsExactly("removed a", "moved b");
  }

  @Test
  void joiningOrLeavingADriveMakesNoEventsForItsOldFiles() {
    drive.create("old", "driveId", "team");
    start("");
    drive.join("team");
    drive.create("new", "driveId", "team");
    assertThat(poll()).containsExactly("created new");

    drive.leave("team");
    assertThat(poll()).isEmpty();
    assertThat(source.snapshots()).isEmpty();
    assertThat(source.warnings().get("shared drive team")).contains("no longer followed");
  }

  @Test
  void aSharedDriveThatFailsHoldsUpNoOther() {
    drive.join("team");
    start("");
    drive.create("a", "driveId", "team");
    drive.create("b");
    google.refuse(call -> call.has("driveId"), 403, "teamDriveMembershipRequired");
    assertThat(poll()).containsExactly("created b");
    assertThat(source.warnings()).containsOnlyKeys("shared drive team");

    google.mend();
    assertThat(poll()).containsExactly("created a");
    assertThat(source.warnings()).isEmpty();
  }

  @Test
  void canKeepToMyDriveAndLeaveOutRemovals() {
    drive.join("team");
    drive.create("a");
    start("restrict_to_my_drive: true\ninclude_removed: false");
    drive.create("b", "driveId", "team");
    drive.receive("c");
    drive.delete("a");
    drive.create("d");

    assertThat(poll()).containsExactly("created d");
  }

  @Test
  void afterALostTokenItComparesWithTheSnapshots() {
    drive.join("team");
    List.of("edited", "gone", "same", "moved").forEach(drive::create);
    start("");
    advance(Duration.ofDays(40));
    drive.edit("edited");
    drive.delete("gone");
    drive.set("moved", "driveId", "team", "parents", List.of("team"));
    drive.create("new");
    drive.expireTokens();

    assertThat(poll())
        .containsExactlyInAnyOrder("updated edited", "removed gone", "moved moved", "created new");
    assertThat(source.warnings().get("My Drive token")).contains("compared with their snapshots");
    drive.edit("same");
    assertThat(poll()).containsExactly("updated same");
  }

  @Test
  void snapshotsHoldNothingThatIsRedacted() {
    drive.createText("doc", DOC, "Secret text");
    drive.set("doc", "name", "Secret name", "parents", List.of("secret-folder"));
    start(
        "bootstrap_mode: full_snapshot", "data.name", "data.contentDiff.changes", "data.parentIds");
    assertThat(source.snapshots().toString()).doesNotContainIgnoringCase("secret");

    drive.edit("doc", "More");
    assertThat(poll()).containsExactly("updated doc");
    drive.set("doc", "parents", List.of("root"));
    assertThat(poll()).containsExactly("moved doc");
  }
}
