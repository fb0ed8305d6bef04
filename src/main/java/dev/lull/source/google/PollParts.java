package dev.lull.source.google;

import dev.lull.source.fetch.Progress;
import java.util.ArrayList;
import java.util.List;

/** Runs the parts of a poll, such as its calendars, so that a failing part blocks no other. */
public final class PollParts {

  private final Progress progress;
  private final List<ApiException> failures = new ArrayList<>();

  public PollParts(Progress progress) {
    this.progress = progress;
  }

  /** Returns whether the part succeeded. A part that Google refuses becomes a warning. */
  public boolean run(String name, String advice, Runnable part) {
    try {
      part.run();
      progress.withdrawWarning(name);
      return true;
    } catch (ApiException e) {
      failures.add(e);
      if (!e.isTransient()) {
        progress.warn(
            name, name + " is not being read: " + e.why(), e.isGone() ? advice : e.advice());
      }
      return false;
    }
  }

  /** Fails the poll if a part had a transient failure, or if all of its {@code parts} failed. */
  public void finish(int parts) {
    for (ApiException failure : failures) {
      if (failure.isTransient() || failures.size() == parts) {
        throw failure;
      }
    }
  }
}
