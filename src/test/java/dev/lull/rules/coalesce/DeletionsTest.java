package dev.lull.rules.coalesce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletionsTest {

  @ParameterizedTest
  @CsvSource({
    "comment.deleted, true",
    "github.issues.deleted, true",
    "github.delete, true",
    "google.drive.file_trashed, true",
    "notion.page.deleted, true",
    "github.issue_comment.deleted, false",
    "github.pull_request.review_request_removed, false",
    "gmail.label_removed, false",
    "linear.Comment.remove, false",
    "notion.comment.deleted, false",
    "slack.reaction_removed, false",
    "notion.page.undeleted, false",
    "google.drive.file_untrashed, false"
  })
  void onlyTheDeletionOfTheEntityItselfEndsItByDefault(String type, boolean ends) {
    Event event = new Event("1", type, "e", null, Json.EMPTY_OBJECT, Json.EMPTY_OBJECT);

    assertThat(new SourceRules("s", Duration.ZERO, List.of()).endsEntity(event)).isEqualTo(ends);
  }
}
