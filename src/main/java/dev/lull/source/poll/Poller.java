package dev.lull.source.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the pages of each poll, one page a step, and decides where a poll ends or starts over.
 */
final class Poller implements Fetcher.Session {

  private static final int MAX_PAGES = 1000;

  /** Some APIs give a next link for ever. Others have more items behind a few empty pages. */
  private static final int MAX_FRUITLESS_PAGES = 25;

  private static final String PAGE = "page:";
  private static final String PAGES_WARNING = "pages";

  private final HttpPoll settings;
  private final Progress progress;
  private final PageReader reader;
  private CurrentPoll poll = new CurrentPoll();
  private Position position;

  Poller(HttpPoll settings, Progress progress) {
    this.settings = settings;
    this.progress = progress;
    this.reader = new PageReader(settings, progress);
    this.position = Position.read(progress.cursor(), settings.query);
  }

  @Override
  public Next step() {
    if (position.isBetweenPolls()) {
      position = position.begin(progress.now());
    }
    try {
      readPage();
    } catch (InvalidInputException e) {
      throw startOverIfStuck(reader.unreadable(e));
    }
    if (position.isBetweenPolls()) {
      finishPoll();
    } else if (poll.pagesRead() < MAX_PAGES) {
      return Next.MORE;
    } else {
      warnOfPages(
          "a poll has paused after " + MAX_PAGES + " pages, and the next goes on from there");
    }
    poll = new CurrentPoll();
    return Next.pollIn(settings.interval);
  }

  @Override
  public void cancel() {
    settings.client.close();
  }

  @Override
  public void close() {
    settings.client.close();
  }

  private void readPage() {
    boolean followsLinks = settings.page.isEmpty();
    Request request = settings.request.fill(reader.requestScope(position));
    // The secrets are looked for without a cursor, so that page_token=#{cursor} is not taken for
    // one.
    QuerySecrets secrets = new QuerySecrets(settings.request.fill(name -> null).url());
    if (followsLinks && !position.isBetweenPolls()) {
      request = request.to(URI.create(secrets.restore(position.next())));
    }
    String key = PAGE + position.page();
    String digest = digest(request);
    PolledPage stored = PolledPage.read(progress.snapshot(key).orElse(Json.NULL));
    Response response =
        send(request, !position.isFull() && stored.request().equals(digest) ? stored : null);

    boolean isUnchanged = response.status() == 304;
    PolledPage page =
        isUnchanged
            ? reader.unchanged(stored, response)
            : reader.read(digest, response, position, poll);
    String link = secrets.restore(page.next());
    page = page.leadingTo(secrets.hide(link));
    poll.read(
        followsLinks ? request.url().toString() : position.next(),
        position.page(),
        page,
        isUnchanged);
    String next = secrets.hide(nextPage(request.url(), link));
    position = position.advance(page.cursor(), next, progress.now());
    progress.moveCursor(position.toJson());
    if (!page.equals(stored)) {
      progress.remember(key, null, page.toJson());
    }
  }

  private Response send(Request request, @Nullable PolledPage known) {
    Response response;
    try {
      response = reader.send(request, known);
    } catch (FetchException e) {
      throw startOverIfStuck(e);
    }
    if (response.status() == 304 || reader.isSuccess(response, position)) {
      return response;
    }
    FetchException failure = reader.refused(response, position);
    if (PageReader.isRateLimit(response)) {
      throw failure;
    }
    boolean linkIsGone = List.of(400, 404, 410).contains(response.status());
    throw linkIsGone && !position.isBetweenPolls() ? startOver(failure) : startOverIfStuck(failure);
  }

  /**
   * A link that has just been received gets a second try. A link that was kept from a failed try or
   * an earlier session may have expired, and servers answer an expired link in all sorts of ways.
   */
  private FetchException startOverIfStuck(FetchException failure) {
    boolean isKeptLink = !position.isBetweenPolls() && poll.pagesRead() == 0;
    return isKeptLink && !Thread.currentThread().isInterrupted() ? startOver(failure) : failure;
  }

  private FetchException startOver(FetchException failure) {
    progress.moveCursor(position.rewind().toJson());
    progress.commit();
    return failure.passing("Lull starts from the first page; if this repeats, check next or page");
  }

  /** The URL or the value of {@code page} to go on with, or an empty text if the poll ends here. */
  private String nextPage(URI page, String link) {
    if (link.isEmpty() || poll.fruitlessPages() >= MAX_FRUITLESS_PAGES) {
      return "";
    }
    try {
      String next = settings.page.isPresent() ? link : Links.resolve(page, link).toString();
      return poll.hasRead(next) ? "" : next;
    } catch (FetchException e) {
      // The page itself was good, so its items need not wait until the link is corrected.
      progress.commit();
      throw new FetchException(String.valueOf(e.getMessage()), e.advice(), settings.longPause());
    }
  }

  private void finishPoll() {
    if (poll.fruitlessPages() >= MAX_FRUITLESS_PAGES) {
      warnOfPages("a poll has ended after " + MAX_FRUITLESS_PAGES + " pages that added no item");
    } else {
      progress.withdrawWarning(PAGES_WARNING);
    }
    if (position.isFull()) {
      SeenItems.forgetUnlisted(progress, position.day());
      new Sweep(progress, PAGE, (key, page) -> forgetIfPastTheEnd(key)).finish();
    }
  }

  private void forgetIfPastTheEnd(String key) {
    if (Long.parseLong(key.substring(PAGE.length())) >= position.page()) {
      progress.forget(key);
    }
  }

  private void warnOfPages(String what) {
    progress.warn(
        PAGES_WARNING,
        what,
        "if the list is not that long, make next or page give null after its last page");
  }

  private String digest(Request request) {
    return Text.fingerprint(
            settings.fingerprint,
            request.url().toString(),
            request.headers().toString(),
            new String(request.body(), UTF_8))
        .toString();
  }
}
