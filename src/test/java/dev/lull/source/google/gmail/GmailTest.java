package dev.lull.source.google.gmail;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.google.SourceFixture;
import dev.lull.source.google.standin.GmailStandIn;
import dev.lull.source.google.standin.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GmailTest extends SourceFixture {

  private final GmailStandIn gmail = google.gmail;

  GmailTest() {
    super(GmailSource::read);
  }

  @Test
  void tellsMailThatComesGoesOrIsLabelled() {
    gmail.receive("old");
    start("emit_label_events: true");

    gmail.receive("a");
    Event received = pollOne();
    assertThat(List.of(received.id(), received.type(), received.entityId()))
        .containsExactly("a", "gmail.message_received", "a");
    assertThat(text(received.data()))
        .isEqualTo(
            "{'threadId':'thread-a','messageId':'a','snippet':'It&#39;s a',"
                + "'from':{'name':'Builder, Bob','email':'bob@example.com'},'to':{'name':'Ada','email':'ada@example.com'},"
                + "'subject':'About a','date':'Fri, 1 Jan 2027 10:00:00 +0000','labelIds':['INBOX']}");

    gmail.add("b", "SENT");
    gmail.label("a", "STARRED");
    gmail.unlabel("a", "INBOX");
    gmail.delete("old");
    assertThat(source.poll())
        .extracting(
            event ->
                event.type()
                    + " "
                    + event.id()
                    + " "
                    + text(event.data()).replaceFirst(".*'snippet.*", "..."))
        .containsExactly(
            "gmail.message_sent b ...",
            "gmail.label_added a-1003-lab-add {'threadId':'thread-a','messageId':'a','labelIds':['STARRED'],'allLabelIds':['INBOX','STARRED']}",
            "gmail.label_removed a-1005-lab-rem {'threadId':'thread-a','messageId':'a','labelIds':['INBOX'],'allLabelIds':['STARRED']}",
            "gmail.message_deleted old-deleted {'threadId':'thread-old','messageId':'old'}");
    assertThat(poll()).isEmpty();
  }

  @Test
  void labelsDraftsAndSpamAreSilentByDefault() {
    gmail.receive("old");
    start("");
    gmail.label("old", "STARRED");
    gmail.add("draft", "DRAFT");
    gmail.delete("draft");
    gmail.add("spam", "SPAM");
    gmail.delete("spam");

    assertThat(poll()).isEmpty();
  }

  @Test
  void mailIsAnnouncedOnceWhenItLeavesSpamOrIsSent() {
    gmail.receive("ancient");
    google.advance(Duration.ofDays(100));
    gmail.add("earlier", "SPAM");
    start("");
    source.advance(Duration.ofDays(100));
    gmail.add("rescued", "SPAM");
    gmail.add("draft", "DRAFT");
    gmail.receive("told");
    assertThat(poll()).containsExactly("received told");

    gmail.label("told", "SPAM");
    gmail.label("ancient", "SPAM");
    List.of("told", "ancient", "earlier", "rescued").forEach(id -> gmail.unlabel(id, "SPAM"));
    gmail.label("draft", "SENT");
    gmail.unlabel("draft", "DRAFT");
    assertThat(poll()).containsExactly("received earlier", "received rescued", "sent draft");
  }

  @Test
  void filtersDropAMessageAndAllThatHappensToIt() {
    start(
        """
        emit_label_events: true
        filters:
          - newsletters: {in: subject, contains: weekly digest}
            robots: {in: sender, regex: 'no-?reply@'}
          - quoted: {in: snippet, contains: "it's c"}
        """);
    gmail.add("a", "Your Weekly \n Digest", "bob@example.com", "INBOX");
    gmail.add("b", "Hello", "Shop <NoReply@example.com>", "INBOX");
    gmail.receive("c");
    gmail.receive("d");
    assertThat(poll()).containsExactly("received d");

    gmail.label("a", "STARRED");
    gmail.delete("b");
    assertThat(poll()).isEmpty();
  }

  @Test
  void aMessageThatAlwaysFailsWaitsAsideUntilItCanBeRead() {
    start("");
    List.of("a", "bad", "c").forEach(gmail::receive);
    google.refuse(call -> call.path().endsWith("/bad"), 500, "backendError");
    assertThat(poll()).containsExactly("received a", "received c");
    assertThat(poll()).isEmpty();
    assertThat(source.warnings().get("bad")).contains("HTTP 500", "tried again at every poll");

    google.mend();
    assertThat(poll()).containsExactly("received bad");
    assertThat(source.warnings()).isEmpty();
  }

  @Test
  void aBacklogLargerThanTheRateLimitIsWorkedOff() {
    start("");
    List.of("a", "b", "c", "d", "e").forEach(gmail::receive);
    AtomicInteger reads = new AtomicInteger();
    google.refuse(
        call -> call.path().contains("/messages/") && reads.incrementAndGet() % 2 == 0,
        403,
        "userRateLimitExceeded");
    for (int i = 0; i < 4; i++) {
      assertThat(failure().advice()).contains("rate limit");
    }

    assertThat(poll())
        .containsExactly("received a", "received b", "received c", "received d", "received e");
    assertThat(source.warnings()).isEmpty();
  }

  @Test
  void aPreconditionThatFailsOnceLeavesMailInItsOrder() {
    start("");
    List.of("a", "b").forEach(gmail::receive);
    google.before(
        call -> {
          if (call.path().endsWith("/messages/a")) {
            google.mend();
            throw new Refusal(400, "failedPrecondition", "Precondition check failed.");
          }
        });

    assertThat(poll()).containsExactly("received a", "received b");
  }

  @Test
  void aRateLimitIsWaitedOutUntilTheTimeInItsMessage() {
    start("");
    Instant until = Instant.now().plus(Duration.ofMinutes(15));
    google.before(
        call -> {
          throw new Refusal(
              429, "rateLimitExceeded", "User-rate limit exceeded.  Retry after " + until);
        });

    assertThat(failure().minimumPause()).isBetween(Duration.ofMinutes(13), Duration.ofMinutes(15));
  }

  @Test
  void aSearchThatIsAnsweredWithNoContentHasFoundNothing() {
    start("");
    gmail.expireHistory();
    google.refuse(call -> call.has("q"), 204, "none");
    assertThat(poll()).isEmpty();

    gmail.receive("a");
    assertThat(poll()).containsExactly("received a");
  }

  @Test
  void afterHistoryHasExpiredItFindsTheMailAndReportsTheRest() {
    gmail.receive("old");
    start("");
    gmail.receive("told");
    gmail.add("rescued", "SPAM");
    poll();
    advance(Duration.ofDays(10));
    gmail.label("told", "STARRED");
    gmail.unlabel("rescued", "SPAM");
    List.of("a", "b", "c").forEach(gmail::receive);
    gmail.add("spam", "SPAM");
    advance(Duration.ofDays(10));
    gmail.expireHistory();

    assertThat(poll())
        .containsExactly("received rescued", "received a", "received b", "received c");
    assertThat(source.warnings().get("history"))
        .contains("deletions and label changes of that time are lost");
    gmail.receive("d");
    assertThat(poll()).containsExactly("received d");
  }

  @Test
  void theSearchCanBeBounded() {
    start("recovery_backfill_window: 7d");
    gmail.receive("a");
    advance(Duration.ofDays(10));
    gmail.receive("b");
    gmail.expireHistory();

    assertThat(poll()).containsExactly("received b");
  }

  @Test
  void messagesAreForgottenOnceTheyCannotComeBack() {
    start("");
    gmail.receive("a");
    poll();
    advance(Duration.ofDays(34));
    poll();
    assertThat(source.snapshots()).hasSize(1);
    advance(Duration.ofDays(2));
    poll();
    assertThat(source.snapshots()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a@x.org                           | ''         | a@x.org
          <a@x.org>                         | ''         | a@x.org
          a@x.org, Bo <b@x.org>             | ''         | a@x.org
          Žofie Nová <a@x.org>, b@x.org     | Žofie Nová | a@x.org
          Doe, Jo <a@x.org>                 | Doe, Jo    | a@x.org
          Re: Shop <a@x.org>                | Re: Shop   | a@x.org
          "<b@x.org> \\"B\\"" <a@x.org>     | <b@x.org> "B" | a@x.org
          a@x.org (Ann)                     | Ann        | a@x.org
          Team: Ann <a@x.org>, b@x.org;     | Ann        | a@x.org
          undisclosed-recipients:;          | ''         | ''
          """)
  void readsTheFirstAddressOfAHeader(String header, String name, String email) {
    assertThat(Address.first(header)).isEqualTo(new Address(name, email));
  }
}
