package dev.lull.engine.write;

import dev.lull.engine.window.SetAside;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the failures that were narrowed down to one window, and quarantines it at the third. */
public final class Suspects {

  private static final Logger log = LoggerFactory.getLogger(Suspects.class);
  private static final int FAILURES_TO_QUARANTINE = 3;

  private final Turns turns;
  private final Map<UUID, Integer> failures = new HashMap<>();

  public Suspects(Turns turns) {
    this.turns = turns;
  }

  public void blame(UUID window, Throwable failure) {
    if (failures.merge(window, 1, Integer::sum) < FAILURES_TO_QUARANTINE) {
      return;
    }
    String reason = Text.brief(describe(failure), 400);
    if (turns.runLocked((turn, changes) -> SetAside.quarantine(turn, window, reason))) {
      log.error(
          "Window {} cannot be closed, and is set aside; \"lull quarantine\" says why", window);
    }
    failures.clear();
  }

  public void closed(List<UUID> windows) {
    failures.keySet().removeIf(windows::contains);
  }

  private static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof DatabaseException || failure.getCause() == null
            ? failure
            : failure.getCause();
    return cause instanceof DatabaseException
        ? String.valueOf(cause.getMessage())
        : cause.toString();
  }
}
