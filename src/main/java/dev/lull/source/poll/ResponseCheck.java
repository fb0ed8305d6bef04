package dev.lull.source.poll;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lull.rules.event.Incoming;
import dev.lull.source.DropAndRedact;
import dev.lull.source.fetch.Drafts;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.support.http.client.Response;
import dev.lull.support.http.client.SuccessWhen;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a poll would make of a saved response, as the first page of its first run. Nothing is
 * stored, and no rule runs.
 *
 * @param next the link or the value of {@code page} that leads on; empty on the last page
 */
public record ResponseCheck(List<Incoming> events, Json cursor, String next) {

  public static final int MAX_BODY = PageReader.MAX_BODY;

  private static final Pattern HEAD =
      Pattern.compile("(?s)HTTP/[\\d.]+ (?<status>\\d{3})[^\\n]*+(?<headers>.*?)(\\n\\r?\\n|\\z)");

  public static ResponseCheck run(
      FetchingSource source, HttpPoll poll, byte[] file, List<String> moreHeaders) {
    Response response = parse(file, moreHeaders);
    if (!poll.successWhen.holds(response, () -> PageContents.body(response), name -> null)) {
      throw new InvalidInputException(
          "the poll would fail on " + SuccessWhen.describeFailure(response));
    }
    PageContents page = new PageContents(poll, response, Json.NULL, Json.NULL);
    DropAndRedact dropAndRedact = source.dropAndRedact();
    List<Incoming> events = new ArrayList<>();
    page.forEachItem(
        draft ->
            events.add(
                dropAndRedact.apply(Drafts.toIncoming(draft, source.name(), dropAndRedact))));
    return new ResponseCheck(events, page.cursor(events.isEmpty()), page.next(events.isEmpty()));
  }

  /**
   * Reads a bare body, or what {@code curl -i} prints. That has a head for each proxy and redirect
   * on the way, and the last is the response's.
   */
  private static Response parse(byte[] file, List<String> moreHeaders) {
    // Each byte becomes one character, so that offsets in the text are offsets in the file.
    Matcher head = HEAD.matcher(new String(file, ISO_8859_1));
    int status = 200;
    List<String> headers = new ArrayList<>();
    while (head.lookingAt()) {
      status = Integer.parseInt(head.group("status"));
      headers = new ArrayList<>(head.group("headers").strip().lines().toList());
      head.region(head.end(), file.length);
    }
    headers.addAll(moreHeaders);
    return Response.of(status, headers, Arrays.copyOfRange(file, head.regionStart(), file.length));
  }
}
