package dev.lull.rules.coalesce;

import dev.lull.support.text.Patterns;
import java.util.List;

/** The event types that end their entity by default. */
final class Deletions {

  /**
   * The default of {@code flush_on}. The exclusions go by type and not by preset, so that they also
   * hold after an event has passed through a topic, a stage or another gateway.
   */
  static final Patterns TYPES =
      new Patterns(
          List.of(
              "*deleted",
              "*delete",
              "*removed",
              "*remove",
              "*trashed",
              "*destroyed",
              // These bring an entity back.
              "!*undeleted",
              "!*undelete",
              "!*untrashed",
              // These remove a part, such as a comment, and have the whole as their entity.
              "!bitbucket.*comment_deleted",
              "!bitbucket.pullrequest.changes_request_removed",
              "!gitea.*comment.deleted",
              "!github.*comment.deleted",
              "!github.installation_repositories.removed",
              "!github.issue*_removed",
              "!github.pull_request.*_removed",
              "!github.sub_issues.*",
              "!gmail.label_removed",
              "!google.drive.comment_deleted",
              "!google.drive.permission_deleted",
              "!google.drive.reply_deleted",
              "!jira.comment_deleted",
              "!linear.Comment.remove",
              "!notion.comment.deleted",
              "!sentry.comment.deleted",
              "!shopify.customer.tags_removed",
              "!slack.*_removed",
              "!slack.file_comment_deleted",
              "!slack.message_metadata_deleted",
              "!twilio.conversations.participant.removed",
              "!zoom.meeting.summary_*"));

  private Deletions() {}
}
