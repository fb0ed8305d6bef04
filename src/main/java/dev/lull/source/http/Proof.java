package dev.lull.source.http;

import dev.lull.support.http.Credential;

/**
 * A check that a request comes from a source's sender. Unlike a credential it may read the body.
 */
@FunctionalInterface
public interface Proof {

  /** Throws a 401 that says what is wrong, and never what would be right. */
  void check(Inbound request);

  /** A proof that needs only the headers and the query. */
  record OfHead(Credential credential) implements Proof {
    @Override
    public void check(Inbound request) {
      credential.check(request.head());
    }
  }

  /** Whether checking may wait for the network. */
  default boolean blocks() {
    return false;
  }

  /** Whether the credential is in the body, which then must not be recorded. */
  default boolean isInBody() {
    return false;
  }

  /** Does what the sender's protocol asks for once a request has passed. */
  default void followUp(Inbound request) {}
}
