package dev.lull.sink.email;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import jakarta.mail.internet.InternetAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the message of an event from the sink's templates. */
final class EmailTemplate {

  private static final Kind<AddressTemplate> ADDRESS = Kind.TEXT.readBy(AddressTemplate::read);
  private static final Kind<Template> TEMPLATE =
      Kind.TEXT.readBy(setting -> Templates.text(setting, Vocabulary.of(Envelope.FIELDS)));

  private static final Key<AddressTemplate> FROM =
      Key.of("from", ADDRESS, "The sender's address, or a template of it.").required();
  private static final Key<List<AddressTemplate>> TO =
      Key.of("to", ADDRESS.oneOrMore(), "The recipients' addresses, or templates of them.")
          .required();
  private static final Key<List<AddressTemplate>> REPLY_TO =
      Key.of("reply_to", ADDRESS.oneOrMore(), "Where replies go, if not to the sender.");
  private static final Key<Template> SUBJECT =
      Key.of("subject", TEMPLATE, "A template of the subject. By default, the type and the entity.")
          .orElse("'#{event_type} #{entity_id}'");
  private static final Key<Template> TEXT =
      Key.of("text", TEMPLATE, "A template of the body as plain text. By default, the envelope.");
  private static final Key<Template> HTML =
      Key.of("html", TEMPLATE, "A template of the body as HTML, in which values are escaped.");

  static final Keys KEYS = Keys.of(FROM, TO, REPLY_TO, SUBJECT, TEXT, HTML);

  /** A subject without spaces cannot be folded, and RFC 5322 allows 998 characters in a line. */
  private static final int LONGEST_SUBJECT = 500;

  private final String sink;
  private final AddressTemplate from;
  private final boolean hasVaryingSender;
  private final List<AddressTemplate> to;
  private final List<AddressTemplate> replyTo;
  private final Template subject;
  private final @Nullable Template text;
  private final @Nullable Template html;

  EmailTemplate(String sink, Section section) {
    this.sink = sink;
    this.from = section.require(FROM);
    this.hasVaryingSender = !TEMPLATE.read(section.setting(FROM).orElseThrow()).isConstant();
    if (!hasVaryingSender && from.fill(name -> null).size() > 1) {
      throw section.error(FROM, "a message has one sender");
    }
    this.to = section.require(TO);
    this.replyTo = section.find(REPLY_TO).orElse(List.of());
    this.subject = section.require(SUBJECT);
    this.text = section.find(TEXT).orElse(null);
    this.html = section.find(HTML).orElse(null);
  }

  /** Makes a text into one line of a header, with at most this many characters. */
  static String line(String text, int length) {
    int end = text.offsetByCodePoints(0, Math.min(length, text.codePointCount(0, text.length())));
    // A reader would decode what looks like an encoded word of RFC 2047. The invisible word joiner
    // breaks that up.
    return Escape.HEADER.apply(text.substring(0, end)).strip().replace("=?", "=\u2060?");
  }

  /** Whether the sender depends on the event. */
  boolean hasVaryingSender() {
    return hasVaryingSender;
  }

  /** Fails with an {@link InvalidInputException} that names the setting at fault. */
  Email fill(Envelope envelope) {
    Json whole = envelope.toJson();
    Scope scope = Scope.of(whole);
    InternetAddress sender = in(FROM, () -> atLeastOne(from.fill(scope))).get(0);
    return new Email(
        messageId(envelope, sender),
        envelope.createdAt(),
        sender,
        in(TO, () -> atLeastOne(fill(to, scope))),
        in(REPLY_TO, () -> fill(replyTo, scope)),
        in(SUBJECT, () -> line(subject.text(scope), LONGEST_SUBJECT)),
        text == null && html == null ? Outline.of(whole) : body(TEXT, text, scope, Escape.PLAIN),
        body(HTML, html, scope, Escape.XML));
  }

  /**
   * Mailboxes drop a message whose id they have seen. So the id is the same on each attempt, and
   * differs between sinks. The time keeps it unique if a new database reuses the event's id.
   */
  private String messageId(Envelope envelope, InternetAddress sender) {
    String address = sender.getAddress();
    return "<"
        + Text.fingerprint(sink, String.valueOf(envelope.id()), envelope.createdAt().toString())
        + address.substring(address.lastIndexOf('@'))
        + ">";
  }

  private static @Nullable String body(
      Key<?> key, @Nullable Template template, Scope scope, Escape escape) {
    return template == null ? null : in(key, () -> template.text(scope, escape));
  }

  private static List<InternetAddress> fill(List<AddressTemplate> templates, Scope scope) {
    return templates.stream().flatMap(each -> each.fill(scope).stream()).distinct().toList();
  }

  private static List<InternetAddress> atLeastOne(List<InternetAddress> addresses) {
    if (addresses.isEmpty()) {
      throw new InvalidInputException("the event gives no address");
    }
    return addresses;
  }

  private static <T> T in(Key<?> key, Supplier<T> work) {
    try {
      return work.get();
    } catch (InvalidInputException e) {
      throw e.at(key.name());
    }
  }
}
