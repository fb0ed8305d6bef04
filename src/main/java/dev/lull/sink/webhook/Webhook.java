package dev.lull.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.concurrent.Threads;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.delivery.Attempt;
import dev.lull.delivery.Attempt.Verdict;
import dev.lull.delivery.Outgoing;
import dev.lull.delivery.Transport;
import dev.lull.text.Text;
import dev.lull.text.Times;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.springframework.util.function.SingletonSupplier;

/** Posts each event, with Standard Webhooks headers. Only a 2xx succeeds. */
public final class Webhook implements Transport {

  /** Of a longer response the rest is not read, and its connection is not used again. */
  private static final int MAX_RESPONSE = 16 << 10;

  private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

  private final WebhookRequests requests;
  private final Duration timeout;
  private final int concurrency;
  private final Duration spacing;
  private final SingletonSupplier<CloseableHttpClient> client =
      SingletonSupplier.of(this::newClient);
  private final ScheduledExecutorService deadlines = Threads.timer("webhook deadlines");

  public Webhook(Section section) {
    this.requests = new WebhookRequests(section);
    this.timeout =
        section.find("timeout").map(Setting::positiveDuration).orElse(Duration.ofSeconds(15));
    this.concurrency = section.find("concurrency").map(count -> count.integer(1, 1024)).orElse(16);
    this.spacing =
        section
            .find("rate_limit")
            .map(rate -> Duration.ofNanos((long) (1e9 / rate.positiveNumber())))
            .orElse(Duration.ZERO);
  }

  @Override
  public String target() {
    return requests.host().toURI();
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
  public Attempt send(Outgoing outgoing) {
    HttpPost post = requests.post(outgoing.events().get(0));
    outgoing.onCancel(post::cancel);
    // Socket timeouts would let a receiver that trickles keep the thread for ever.
    Future<?> deadline = deadlines.schedule(post::cancel, timeout.toNanos(), TimeUnit.NANOSECONDS);
    try (ClassicHttpResponse response = client.obtain().executeOpen(requests.host(), post, null)) {
      return judge(response, readSome(response, post));
    } catch (IOException | IllegalStateException e) {
      return Attempt.of(
          Verdict.FAILED,
          deadline.isDone() || post.isCancelled()
              ? "no complete answer within " + Times.format(timeout)
              : e.getClass().getSimpleName()
                  + ": "
                  + Text.brief(String.valueOf(e.getMessage()), 300));
    } finally {
      deadline.cancel(false);
    }
  }

  @Override
  public void close() {
    client.obtain().close(CloseMode.IMMEDIATE);
  }

  private static byte[] readSome(ClassicHttpResponse response, HttpPost post) throws IOException {
    if (response.getEntity() == null || response.getEntity().getContentLength() == 0) {
      return new byte[0];
    }
    byte[] start = response.getEntity().getContent().readNBytes(MAX_RESPONSE);
    if (start.length == MAX_RESPONSE) {
      // Closing would read on to the end.
      post.cancel();
      response.setEntity(null);
    }
    return start;
  }

  private static Attempt judge(ClassicHttpResponse response, byte[] body) {
    int status = response.getCode();
    if (status / 100 == 2) {
      return Attempt.DELIVERED;
    }
    String text = Text.brief(new String(body, UTF_8), 500);
    Header retryAfter = response.getFirstHeader("Retry-After");
    return Attempt.of(
            status == 429 ? Verdict.SLOW_DOWN : status < 500 ? Verdict.REFUSED : Verdict.FAILED,
            "HTTP " + status + (status / 100 == 3 ? " (redirects are not followed)" : ""))
        .answered(status, text)
        .retryAfter(retryAfter == null ? Duration.ZERO : retryAfter(retryAfter.getValue().strip()));
  }

  /** Seconds or a date. Anything else asks for nothing. */
  private static Duration retryAfter(String value) {
    try {
      Duration wait =
          value.matches("\\d{1,12}")
              ? Duration.ofSeconds(Long.parseLong(value))
              : Duration.between(
                  Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from));
      return wait.isNegative() ? Duration.ZERO : Times.shorter(wait, LONGEST_RETRY_AFTER);
    } catch (DateTimeException e) {
      return Duration.ZERO;
    }
  }

  /** The minimal client follows no redirects, keeps no cookies and retries nothing. */
  private CloseableHttpClient newClient() {
    return HttpClients.createMinimal(
        PoolingHttpClientConnectionManagerBuilder.create()
            .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
            .setMaxConnPerRoute(concurrency)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(Timeout.of(timeout))
                    .setSocketTimeout(Timeout.of(timeout.multipliedBy(2)))
                    .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                    .build())
            .build());
  }
}
