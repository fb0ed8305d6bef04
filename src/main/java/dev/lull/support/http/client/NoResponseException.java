package dev.lull.support.http.client;

import java.io.IOException;

/** A request that got no complete answer. The message says why, and has no path or secret. */
public final class NoResponseException extends IOException {

  private final boolean sent;

  NoResponseException(String message, boolean sent) {
    super(message);
    this.sent = sent;
  }

  /**
   * Whether the server may have seen the request. If not, the fault lies with the name, the
   * connection, TLS, the proxy or the login, and no other request would have done better.
   */
  public boolean wasSent() {
    return sent;
  }
}
