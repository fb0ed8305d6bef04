package dev.lull.sink.email;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.client.RequestMask;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The {@code email} sink. Each attempt sends one message, on a connection of its own. */
public final class EmailTransport implements Transport {

  private static final Key<Integer> CONCURRENCY =
      Key.of("concurrency", Kind.integer(1, 64), "How many messages may be under way at once.")
          .orElse("4");

  public static final Keys KEYS = SmtpClient.KEYS.and(EmailTemplate.KEYS).and(CONCURRENCY);

  private final SmtpClient client;
  private final EmailTemplate template;
  private final int concurrency;

  public EmailTransport(String sink, Section section) {
    this.client = new SmtpClient(section);
    this.template = new EmailTemplate(sink, section);
    this.concurrency = section.require(CONCURRENCY);
  }

  @Override
  public String target() {
    return client.address();
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public Attempt send(Outgoing outgoing) throws InterruptedException {
    Email email = template.fill(outgoing.events().get(0));
    return client
        .send(email, template.hasVaryingSender())
        .describing(() -> describe(email, SentRequest::start));
  }

  @Override
  public List<SentRequest> preview(List<Envelope> events) {
    return events.stream().map(event -> describe(template.fill(event), body -> body)).toList();
  }

  private SentRequest describe(Email email, UnaryOperator<String> partOfBody) {
    Map<String, String> headers = new LinkedHashMap<>();
    email.readableHeaders().forEach((name, value) -> headers.put(name, RequestMask.text(value)));
    String body = RequestMask.text(partOfBody.apply(email.readableBody()));
    return new SentRequest("SMTP", target(), headers, body);
  }
}
