package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.text.EventTypes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;

/** The part of a poll that all Google services share: the token, the account and the schedule. */
public final class GoogleFetcher implements Fetcher {

  /** A source that has this key fetches. */
  public static final Key<Path> TOKEN_FILE =
      Key.of(
          "token_file",
          Kind.PATH,
          "The file that \"lull google auth\" wrote, an authorized_user file, or a service account's key.");

  private static final Key<String> IMPERSONATE =
      Key.of("impersonate", Kind.TEXT, "The address of the user for whom a service account acts.");
  private static final Key<Duration> POLL_INTERVAL =
      Key.of("poll_interval", Kind.POSITIVE_DURATION, "The time between polls.").orElse("10m");
  private static final Key<String> API_URL =
      Key.of(
          "api_url",
          Kind.TEXT.map(GoogleApi::address),
          "Replaces the scheme and host of Google's API, for a proxy or a test.");

  public static final Keys KEYS =
      Keys.of(TOKEN_FILE, IMPERSONATE, POLL_INTERVAL, API_URL).and(HttpClient.CONNECTION_KEYS);

  /**
   * One poll of a service. It stages nothing about an item until that item's requests have
   * succeeded, so what is staged can still be committed when a request fails.
   */
  public interface Poll {

    /** Names the account, or is empty if the token's scopes do not allow asking. */
    Optional<String> account();

    void run();
  }

  private final Service service;
  private final EventTypes eventTypes;
  private final BiFunction<GoogleApi, Progress, Poll> polls;
  private final HttpClient http;
  private final TokenFile tokens;
  private final Optional<String> address;
  private final Duration interval;

  public GoogleFetcher(
      Service service,
      EventTypes eventTypes,
      Section section,
      BiFunction<GoogleApi, Progress, Poll> polls) {
    this.service = service;
    this.eventTypes = eventTypes;
    this.polls = polls;
    this.http = HttpClient.readConnection(section, GoogleApi.TIMEOUT);
    this.tokens =
        new TokenFile(section.require(TOKEN_FILE), section.find(IMPERSONATE), service, http);
    this.address = section.find(API_URL);
    this.interval = section.require(POLL_INTERVAL);
  }

  @Override
  public boolean pushStartsPoll() {
    return true;
  }

  @Override
  public EventTypes eventTypes() {
    return eventTypes;
  }

  @Override
  public Session open(Progress progress) {
    return new Polling(progress);
  }

  private final class Polling implements Session {

    private final Progress progress;
    private Optional<Grant> identified = Optional.empty();

    Polling(Progress progress) {
      this.progress = progress;
    }

    @Override
    public Next step() throws InterruptedException {
      try {
        poll();
        return Next.pollIn(interval);
      } catch (ApiException e) {
        throw afterCommit(e.stopsSource());
      } catch (FetchException e) {
        throw afterCommit(e);
      }
    }

    private void poll() {
      // The file is read once a poll, so that no poll sees two accounts.
      Grant grant = tokens.read();
      Poll poll =
          polls.apply(
              new GoogleApi(service, address, grant, http, size -> progress.reserveMemory(size, 1)),
              progress);
      if (!identified.equals(Optional.of(grant))) {
        poll.account().ifPresent(account -> progress.belongsTo(service + " " + account));
        identified = Optional.of(grant);
      }
      poll.run();
    }

    /** Commits first, or a source that meets a rate limit within each page would never advance. */
    private FetchException afterCommit(FetchException failure) throws InterruptedException {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      progress.commit();
      return failure;
    }

    @Override
    public void cancel() {
      http.close();
    }

    @Override
    public void close() {
      http.close();
    }
  }
}
