package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class FailureStreakTest {

  @Test
  void anAnswerIsQuotedInTheStatusAndNotInTheLog() {
    Logger logger = (Logger) LoggerFactory.getLogger(FailureStreak.class);
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    logger.addAppender(lines);
    FailureStreak streak = new FailureStreak("quoted");
    FetchException refused = new FetchException("it answered HTTP 500", "wait");
    try {
      assertThat(streak.add(refused.quoting("ann"))).hasMessage("it answered HTTP 500: ann");
      assertThat(streak.add(refused.quoting("bob").passing("try again")))
          .hasMessage("it answered HTTP 500: bob");
    } finally {
      logger.detachAppender(lines);
    }

    assertThat(lines.list)
        .map(ILoggingEvent::getFormattedMessage)
        .filteredOn(line -> line.contains("quoted"))
        .containsExactly(
            "Source quoted is failing: it answered HTTP 500 (\"lull status\" has more); wait");
  }
}
