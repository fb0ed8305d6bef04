package dev.lull.source.google;

import dev.lull.support.text.Text;

/** One of Google's APIs. */
public enum Service {
  DRIVE("Google Drive", "https://www.googleapis.com", "/drive/v3"),
  GMAIL("Gmail", "https://gmail.googleapis.com", "/gmail/v1/users/me"),
  CALENDAR("Google Calendar", "https://www.googleapis.com", "/calendar/v3");

  final String title;
  final String origin;
  final String path;

  Service(String title, String origin, String path) {
    this.title = title;
    this.origin = origin;
    this.path = path;
  }

  /** The scope that allows all that Lull reads. */
  String scope() {
    return Scopes.readOnly(Text.word(this));
  }

  /** The advice for a token that is refused or lacks the scope. */
  String signInAgain() {
    return "run \"lull google auth\" again with %s among its --scopes".formatted(Text.word(this));
  }
}
