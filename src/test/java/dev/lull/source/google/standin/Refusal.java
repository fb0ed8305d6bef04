package dev.lull.source.google.standin;

import dev.lull.support.json.Json;
import java.util.List;

/** An error answer of Google's. */
public final class Refusal extends RuntimeException {

  /** As a status: the connection is closed without an answer. */
  public static final int HANG_UP = 0;

  final int status;
  final String reason;

  public Refusal(int status, String reason, String message) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  /** For a request that no correct client makes, and that therefore also fails the test. */
  static Refusal misuse(String message) {
    return new Refusal(400, "invalidParameter", message);
  }

  static Refusal notFound() {
    return new Refusal(404, "notFound", "Not Found");
  }

  Json toJson() {
    Json detail = Json.object("domain", "global", "reason", reason, "message", getMessage());
    return Json.object(
        "error", Json.object("code", status, "message", getMessage(), "errors", List.of(detail)));
  }
}
