package dev.lull.sink.webhook;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.TraceContext;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.RequestMask;
import dev.lull.support.http.client.RequestTemplate;
import dev.lull.support.json.Json;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sends each event, or each list of events, as an HTTP request. */
public final class Webhook implements Transport {

  private static final Key<Duration> TIMEOUT =
      Key.of("timeout", Kind.POSITIVE_DURATION, "How long the whole exchange may take.")
          .orElse("15s");
  private static final Key<Integer> CONCURRENCY =
      Key.of("concurrency", Kind.integer(1, 1024), "How many requests may be under way at once.")
          .orElse("16");
  private static final Key<Double> RATE_LIMIT =
      Key.of("rate_limit", Kind.POSITIVE_NUMBER, "The most requests in a second.");

  public static final Keys KEYS =
      RequestTemplate.KEYS
          .and(HttpClient.KEYS)
          .and(Answers.KEYS)
          .and(Signer.SECRET, TIMEOUT, CONCURRENCY, RATE_LIMIT, Batching.KEY);

  private final Optional<Batching> batching;
  private final RequestTemplate template;
  private final Signer signer;
  private final Answers answers;
  private final HttpClient client;
  private final int concurrency;
  private final Duration spacing;

  public Webhook(Section section) {
    this.batching = section.find(Batching.KEY);
    Vocabulary vocabulary =
        batching.isPresent() ? Vocabulary.ofList(Envelope.FIELDS) : Vocabulary.of(Envelope.FIELDS);
    this.template = new RequestTemplate(section, vocabulary, "POST");
    this.signer = new Signer(section);
    this.answers =
        new Answers(
            section,
            batching.isPresent() ? List.of() : Envelope.FIELDS,
            template.hasVaryingLogin());
    this.client = HttpClient.read(section, section.require(TIMEOUT));
    this.concurrency = section.require(CONCURRENCY);
    this.spacing =
        section
            .find(RATE_LIMIT)
            .map(rate -> Duration.ofNanos((long) (1e9 / rate)))
            .orElse(Duration.ZERO);
  }

  @Override
  public String target() {
    return template.origin().toString();
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public Duration spacing() {
    return spacing;
  }

  @Override
  public Optional<Batching> batching() {
    return batching;
  }

  @Override
  public Attempt send(Outgoing outgoing) {
    Request request = request(outgoing.events());
    return send(request, outgoing).describing(() -> describe(request, SentRequest.MASKED));
  }

  private Attempt send(Request request, Outgoing outgoing) {
    try {
      return answers.judge(
          client.send(request, answers.maxBody(), outgoing::onCancel), outgoing.events().get(0));
    } catch (NoResponseException e) {
      return Attempt.of(
          e.wasSent() ? Verdict.FAILED : Verdict.UNAVAILABLE, String.valueOf(e.getMessage()));
    }
  }

  /** No OAuth2 token is fetched for these requests. */
  @Override
  public List<SentRequest> preview(List<Envelope> events) {
    int size = batching.map(Batching::size).orElse(1);
    boolean byEntity = batching.filter(Batching::byEntity).isPresent();
    Map<String, List<Envelope>> groups = new LinkedHashMap<>();
    for (Envelope envelope : events) {
      String group = byEntity ? envelope.source() + ":" + envelope.event().entityId() : "";
      groups.computeIfAbsent(group, first -> new ArrayList<>()).add(envelope);
    }
    List<SentRequest> requests = new ArrayList<>();
    for (List<Envelope> group : groups.values()) {
      for (int from = 0; from < group.size(); from += size) {
        Request request = request(group.subList(from, Math.min(group.size(), from + size)));
        requests.add(describe(request, Integer.MAX_VALUE));
      }
    }
    return requests;
  }

  @Override
  public void close() {
    client.close();
  }

  private SentRequest describe(Request request, int maxBodyBytes) {
    if (client.logsIn()) {
      request.header("Authorization", "Bearer token");
    }
    Map<String, String> headers = new LinkedHashMap<>();
    request.headers().forEach((name, value) -> headers.put(name, RequestMask.header(name, value)));
    byte[] body = request.body();
    String text = new String(body, 0, Math.min(body.length, maxBodyBytes), StandardCharsets.UTF_8);
    return new SentRequest(
        request.method(), RequestMask.url(request), headers, RequestMask.text(text));
  }

  private Request request(List<Envelope> events) {
    Json root =
        batching.isPresent()
            ? Json.of(events.stream().map(Envelope::toJson).toList())
            : events.get(0).toJson();
    return signer.sign(traced(template.fill(Scope.of(root)), events), events);
  }

  /** Adds the events' trace context, if they all have the same and the sink sets none itself. */
  private static Request traced(Request request, List<Envelope> events) {
    TraceContext trace = TraceContext.ofMeta(events.get(0).event().meta());
    if (!trace.equals(TraceContext.NONE)
        && !request.headers().containsKey(TraceContext.PARENT)
        && events.stream()
            .allMatch(each -> TraceContext.ofMeta(each.event().meta()).equals(trace))) {
      trace.headers().forEach(request::header);
    }
    return request;
  }
}
