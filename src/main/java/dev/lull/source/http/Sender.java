package dev.lull.source.http;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Exchange;
import dev.lull.http.Reply;
import dev.lull.http.Token;
import dev.lull.source.Draft;
import java.util.Optional;
import java.util.function.Consumer;

/** One sender's way of signing and shaping its requests. */
public interface Sender {

  /** Reads this sender's credential keys from its source's section. */
  default Optional<Credential> credential(Section section) {
    return Token.read(section);
  }

  /** The answer to an {@code OPTIONS} request, which comes without a credential. */
  default Optional<Reply> options(Exchange exchange) {
    return Optional.empty();
  }

  /** The answer to an authenticated request that is a handshake or a ping, and holds no event. */
  default Optional<Reply> handshake(Inbound request) {
    return Optional.empty();
  }

  void decode(Inbound request, Consumer<Draft> events);

  static Optional<Reply> acknowledgeIf(boolean ping) {
    return ping ? Optional.of(Reply.OK) : Optional.empty();
  }
}
