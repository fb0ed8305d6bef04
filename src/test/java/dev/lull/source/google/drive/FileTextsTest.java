package dev.lull.source.google.drive;

import static dev.lull.source.google.standin.DriveStandIn.DOC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.google.SourceFixture;
import dev.lull.source.google.standin.DriveStandIn;
import dev.lull.source.google.standin.Refusal;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileTextsTest extends SourceFixture {

  private final DriveStandIn drive = google.drive;

  FileTextsTest() {
    super(DriveSource::read);
  }

  @Test
  void aDiffNeedsTheEarlierTextWhichAFullSnapshotHas() {
    drive.createText("doc", DOC, "One\n\nTwo");
    start("bootstrap_mode: full_snapshot");
    drive.edit("doc", "One\n\nTwo and more");
    assertThat(text(pollOne().data().at("contentDiff")))
        .isEqualTo(
            "{'totalChangedSections':1,'changes':[{'before':'Two','after':'Two and more'}],'addedCharCount':12,'removedCharCount':3}");

    source.close();
    start("");
    drive.edit("doc", "Three");
    assertThat(pollOne().data().find("contentDiff")).isNull();
    drive.edit("doc", "Four");
    assertThat(text(pollOne().data().at("contentDiff", "changes")))
        .isEqualTo("[{'before':'Three','after':'Four'}]");
  }

  @Test
  void aTextOverTheLimitIsNotComparedNorDownloadedIfItsSizeIsKnown() {
    start("max_diffable_file_bytes: 10");
    drive.createText("doc", DOC, "short");
    drive.createText("note", "text/plain", "short");
    poll();
    google.calls.clear();
    drive.edit("doc", "longer than the limit");
    drive.edit("note", "longer than the limit");

    assertThat(source.poll())
        .hasSize(2)
        .allSatisfy(event -> assertThat(event.data().find("contentDiff")).isNull());
    assertThat(google.calls).noneMatch(call -> call.has("alt"));
    assertThat(source.snapshots()).containsOnlyKeys("file:doc", "file:note");
  }

  @Test
  void aFileThatAlwaysFailsBlocksNothingAndItsNextDiffCatchesUp() {
    drive.createText("bad", DOC, "One");
    drive.createText("good", "text/markdown", "One");
    start("bootstrap_mode: full_snapshot");
    for (int status : List.of(500, 403, Refusal.HANG_UP)) {
      google.refuse(call -> call.path().contains("/bad/"), status, "cannotExportFile");
      drive.edit("bad", "Two");
      drive.edit("good", "Status " + status);
      assertThat(source.poll())
          .extracting(event -> event.data().at("contentDiff").isObject())
          .containsExactly(false, true);
      assertThat(source.warnings().get("bad")).contains("the text of file bad could not be read");
    }

    google.mend();
    drive.edit("bad", "Three");
    assertThat(text(pollOne().data().at("contentDiff", "changes")))
        .isEqualTo("[{'before':'One','after':'Three'}]");
    assertThat(source.warnings()).isEmpty();
  }

  @Test
  void aTokenForMetadataStillTellsChangesAndSaysWhatItCannotDo() {
    google.writeToken(tokenFile, "drive_metadata");
    drive.createText("doc", DOC, "One");
    start("");
    drive.edit("doc", "Two");

    assertThat(poll()).containsExactly("updated doc");
    assertThat(source.warnings().get("shared drives")).contains("--scopes", "restrict_to_my_drive");
    assertThat(source.warnings().get("doc"))
        .contains("--scopes", "eligible_mime_types_for_content_diff");
  }
}
