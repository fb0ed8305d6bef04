package dev.lull.app.admin;

import dev.lull.engine.audit.Act;
import dev.lull.support.config.Role;

/** The holder of a token. A controller gets it as {@code @RequestAttribute Caller caller}. */
public record Caller(String name, Role role) {

  public static final String ATTRIBUTE = "caller";

  /** See {@link Act#Act}. */
  public Act act(String action, String target) {
    return new Act(name, action, target);
  }
}
