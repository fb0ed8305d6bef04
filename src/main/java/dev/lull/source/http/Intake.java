package dev.lull.source.http;

import dev.lull.engine.ingest.Receipt;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.DropAndRedact;
import dev.lull.source.http.Inbound.Step;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The part of a configured source that takes requests: each step from a request to its events and
 * its answer. It stores nothing, so {@code lull check} runs the same steps as the gateway.
 *
 * @param methods the HTTP methods that make events
 * @param startsPoll whether a request only says that there is something to fetch
 */
public record Intake(
    SourceRules rules,
    DropAndRedact dropAndRedact,
    List<String> methods,
    Proof proof,
    List<Handshake> handshakes,
    RequestDecoder decoder,
    List<Answer> answers,
    boolean startsPoll) {

  /** Takes Lull's own format and nothing else. */
  public static Intake plain(
      SourceRules rules, Credential credential, DropAndRedact dropAndRedact) {
    return new Intake(
        rules,
        dropAndRedact,
        List.of("POST", "PUT"),
        new Proof.OfHead(credential),
        List.of(),
        RequestDecoder.PLAIN,
        List.of(),
        false);
  }

  /** The values that handshakes of the last hour asked the user to copy. They may be secrets. */
  public List<Handshake.ToCopy> toCopy(Instant now) {
    return handshakes.stream().flatMap(handshake -> handshake.toCopy(now).stream()).toList();
  }

  String name() {
    return rules.name();
  }

  /** Whether nothing of a body may be recorded, nor an error that quotes it. */
  boolean hasPrivateBodies() {
    return dropAndRedact.redactsAnything() || proof.isInBody();
  }

  /**
   * Authenticates a request, and answers a probe or handshake. Empty if the request holds events.
   */
  Optional<Reply> admit(Inbound request, Proof required) {
    if (request.head().method().equals("HEAD")) {
      return Optional.of(Reply.OK);
    }
    Optional<Reply> open = handshake(request, true);
    if (open.isPresent()) {
      return open;
    }
    authenticate(request, required);

    request.reach(Step.BODY);
    decoder.prepare(request);
    request.reach(Step.HANDSHAKE);
    Optional<Reply> answer = handshake(request, false);
    if (answer.isEmpty()) {
      requireMethod(request);
    }
    return answer;
  }

  /** Whether every request must pass {@link #authenticate}, and its head alone decides that. */
  boolean admitsByHead() {
    return proof instanceof Proof.OfHead && handshakes.stream().noneMatch(Handshake::isOpen);
  }

  void authenticate(Inbound request, Proof required) {
    try {
      required.check(request);
    } catch (Problem unauthenticated) {
      // The wrong method is the better thing to tell someone who opened the URL in a browser.
      requireMethod(request);
      request.requireRead();
      throw unauthenticated;
    }
  }

  Decoded decode(Inbound request, int maxSize) {
    request.reach(Step.BODY);
    if (decoder.format() != RequestDecoder.Format.CLOUDEVENTS) {
      request.values();
    }
    request.reach(Step.MAP);
    Decoded decoded = new Decoded(name(), dropAndRedact, maxSize, request);
    decoder.decode(request, decoded::add);
    decoded.applyIdempotencyKey(request.head().header("Idempotency-Key"));
    return decoded;
  }

  /** Prepares the answer before the commit, since nothing may fail once the events are stored. */
  Function<Receipt, Reply> success(Inbound request) {
    request.reach(Step.RESPOND);
    try {
      for (Answer answer : answers) {
        if (answer.applies(request)) {
          Reply filled = answer.fill(request);
          return answer.sendsReceipt()
              ? receipt ->
                  new Reply(
                      filled.status(),
                      "application/json",
                      receipt.toJson().toString(),
                      filled.headers())
              : receipt -> filled;
        }
      }
    } catch (InvalidInputException e) {
      throw e.at("respond");
    }
    return receipt -> Reply.json(202, receipt.toJson());
  }

  private Optional<Reply> handshake(Inbound request, boolean open) {
    for (Handshake handshake : handshakes) {
      Optional<Reply> answer =
          handshake.isOpen() == open ? handshake.answer(request) : Optional.empty();
      if (answer.isPresent()) {
        return answer;
      }
    }
    return Optional.empty();
  }

  private void requireMethod(Inbound request) {
    if (!methods.contains(request.head().method())) {
      request.reach(Step.METHOD);
      throw new Problem(
          405,
          "use %s here, not %s, or add it to the source's methods"
              .formatted(methods.get(0), Text.brief(request.head().method(), 20)));
    }
  }
}
