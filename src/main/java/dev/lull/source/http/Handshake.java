package dev.lull.source.http;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Values;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.http.Token;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A request by which a sender tries out the address. It is answered, and makes no event. */
public final class Handshake {

  private static final Logger log = LoggerFactory.getLogger(Handshake.class);

  private static final Key<Boolean> OPEN =
      Key.of("open", Kind.FLAG, "Whether it is answered without the source's credential.")
          .orElse("false");
  private static final Key<Setting> VERIFY =
      Key.of(
          "verify", Kind.TEXT.unread(), "An expression that must give the source's verify_token.");
  private static final Key<Setting> SHOW =
      Key.of(
          "show",
          Kind.TEXT.unread(),
          "An expression for a value that the sender asks you to copy, which \"lull status\" shows.");

  public static final Keys KEYS = Answer.HANDSHAKE_KEYS.and(OPEN, VERIFY, SHOW);

  /** Several values are kept, since anyone may send an open handshake and displace the real one. */
  private static final int KEPT = 5;

  private static final Duration SHOWN_FOR = Duration.ofHours(1);

  private final Context source;
  private final boolean open;
  private final Answer answer;
  private final @Nullable Expression verify;
  private final @Nullable Expression show;
  private final Throttle logging = new Throttle(Duration.ofSeconds(1));

  /** The newest value comes first. */
  private final Deque<ToCopy> toCopy = new ArrayDeque<>();

  /** A value that the sender asks its user to copy. It may be a secret, so it is only in memory. */
  public record ToCopy(Instant at, String value) {}

  /**
   * What a handshake needs of its source.
   *
   * @param signing the vocabulary with {@code #hmac}, for handshakes that need the credential
   */
  public record Context(
      String name, Vocabulary vocabulary, Vocabulary signing, Token verifyToken, Token secrets) {}

  public Handshake(Section section, Context source) {
    this.source = source;
    open = section.require(OPEN);
    Optional<Setting> signs =
        section.setting(Answer.BODY).filter(body -> body.json().toString().contains("#hmac("));
    if (open && signs.isPresent()) {
      throw signs
          .get()
          .error("an open handshake cannot use #hmac(): it would sign any text for anyone");
    }
    answer = Answer.handshake(section, open ? source.vocabulary : source.signing, open);
    Function<Setting, Expression> parse =
        written -> written.as(text -> new Expression(text, source.vocabulary));
    verify = section.find(VERIFY).map(parse).orElse(null);
    show = section.find(SHOW).map(parse).orElse(null);
    section.rejectUnknownKeys();
  }

  public boolean verifies() {
    return verify != null;
  }

  boolean isOpen() {
    return open;
  }

  Optional<Reply> answer(Inbound request) {
    try {
      if (!answer.applies(request)) {
        return Optional.empty();
      }
      if (verify != null && !source.verifyToken.isInQuery(Values.text(verify.value(request)))) {
        throw new Problem(403, "the handshake's token is not this source's verify_token");
      }
      String shown = show == null ? null : show.text(request);
      if (shown != null && !source.secrets.is(shown)) {
        keep(new ToCopy(Instant.now(), Text.brief(shown, 200)));
      }
      return Optional.of(answer.fill(request));
    } catch (InvalidInputException e) {
      throw e.at("handshake");
    }
  }

  synchronized List<ToCopy> toCopy(Instant now) {
    toCopy.removeIf(value -> value.at.plus(SHOWN_FOR).isBefore(now));
    return List.copyOf(toCopy);
  }

  private synchronized void keep(ToCopy value) {
    toCopy.removeIf(earlier -> earlier.value.equals(value.value));
    toCopy.addFirst(value);
    if (toCopy.size() > KEPT) {
      toCopy.removeLast();
    }
    if (logging.allows()) {
      log.warn(
          "Source {} got a handshake with a value to copy; \"lull status\" on this node shows it",
          source.name);
    }
  }
}
