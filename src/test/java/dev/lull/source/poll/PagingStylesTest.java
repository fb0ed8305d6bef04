package dev.lull.source.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.InMemoryFetch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs the manual's examples of paging and feeds against stand-ins. */
class PagingStylesTest {

  private static final String SLACK = "/api/conversations.history?channel=C123&cursor=";

  private final FakeApi api = new FakeApi();
  private InMemoryFetch fetch;

  @AfterEach
  void stop() {
    if (fetch != null) {
      fetch.close();
    }
    api.close();
  }

  @Test
  void aTokenLeadsOnAcrossARestartAndIsNullAgainInTheNextPoll() throws IOException {
    api.serve(
        SLACK, "{'ok':true,'messages':[{'ts':'1'}],'response_metadata':{'next_cursor':'a='}}");
    api.serve(
        SLACK + "a%3D",
        "{'ok':true,'messages':[{'ts':'2'}],'response_metadata':{'next_cursor':''}}");
    example("token").step();
    fetch.restart();

    assertThat(ids()).containsExactly("1", "2");
    assertThat(ids()).isEmpty();
    assertThat(api.takeLog())
        .containsExactly(SLACK + " 200", SLACK + "a%3D 200", SLACK + " 304", SLACK + "a%3D 304");
  }

  @Test
  void anErrorThatComesWithA200IsShownUnlessTheSourceRedacts() throws IOException {
    api.serve(SLACK, "{'ok':false,'error':'invalid_auth'}");

    assertThatThrownBy(example("token")::poll)
        .hasMessageContaining("HTTP 200, but success_when does not hold")
        .hasMessageContaining("invalid_auth");
    assertThatThrownBy(fetch.redacting("data.text")::poll).hasMessageNotContaining("invalid_auth");
  }

  @Test
  void aTokenInAPostsBody() throws IOException {
    api.serve(
        "/v1/search{\"page_size\":100}",
        "{'results':[{'id':'a','last_edited_time':'t'}],'next_cursor':'b'}");
    api.serve(
        "/v1/search{\"page_size\":100,\"start_cursor\":\"b\"}",
        "{'results':[{'id':'b','last_edited_time':'t'}],'next_cursor':null}");
    example("token-in-a-post");

    assertThat(ids()).containsExactly("a@t", "b@t");
  }

  @Test
  void graphQlsPageInfo() throws IOException {
    String answer =
        "{'data':{'viewer':{'issues':{'nodes':[{'id':'%s'}],'pageInfo':{'hasNextPage':%s,'endCursor':'%1$s'}}}}}";
    api.serve("/graphql", answer.formatted("a", true));
    example("graphql").step();
    api.serve("/graphql", answer.formatted("b", false));

    assertThat(ids()).containsExactly("a", "b");
    assertThat(api.takeLog())
        .map(request -> request.replaceFirst(".*\"after\":", ""))
        .containsExactly("null}} 200", "\"a\"}} 200");
  }

  @Test
  void anOffset() throws IOException {
    String answer = "{'total_count':3,'limit':2,'offset':%d,'entries':[%s]}";
    api.serve("/2.0/folders/0/items?offset=0", answer.formatted(0, "{'id':1},{'id':2}"));
    api.serve("/2.0/folders/0/items?offset=2", answer.formatted(2, "{'id':3}"));
    example("offset");

    assertThat(ids()).containsExactly("1", "2", "3");
  }

  @Test
  void aPageNumberLeadsOnWhenOnlyTheHeaderHasChanged() throws IOException {
    String first = "[{'id':1,'date':'2027-07-01T12:00:00'}]";
    api.serve("/wp-json/wp/v2/posts?page=1", first, "X-WP-TotalPages", "1");
    assertThat(example("page-number").poll())
        .map(Event::occurredAt)
        .map(String::valueOf)
        .containsExactly("2027-07-01T10:00:00Z");

    api.serve("/wp-json/wp/v2/posts?page=1", first, "X-WP-TotalPages", "2");
    api.serve("/wp-json/wp/v2/posts?page=2", "[{'id':2}]", "X-WP-TotalPages", "2");

    assertThat(ids()).containsExactly("2");
  }

  @Test
  void anRssFeed() throws IOException {
    api.serve(
        "/rss.xml",
        "<rss><channel><item><guid isPermaLink='false'>a</guid><pubDate>Fri, 01 Jan 27 11:00:00 CET</pubDate></item>"
            + "<item><link>b</link></item></channel></rss>",
        "Content-Type",
        "application/rss+xml");
    example("rss");

    assertThat(ids()).containsExactly("a", "b");
  }

  @Test
  void anAtomFeedWithOneEntry() throws IOException {
    api.serve(
        "/atom.xml",
        "<feed xmlns='http://www.w3.org/2005/Atom'><entry><id>a</id><updated>2027-01-01T10:00:00Z</updated></entry></feed>",
        "Content-Type",
        "application/atom+xml");
    example("atom");

    assertThat(ids()).containsExactly("a");
  }

  @Test
  void allPagesOfAPollHaveItsFirstCursorAndARepeatedTokenEndsIt() {
    api.serve("/?since=&page=", "{'id':1,'next':'x'}");
    api.serve("/?since=&page=x", "{'id':2,'next':'x'}");
    api.serve("/?since=2&page=", "{'id':3}");
    polling(
        "{url: 'https://a/?since=#{cursor}&page=#{page}', cursor: body.id, page: body.next, map: {event_id: body.id}}");

    assertThat(ids()).containsExactly("1", "2");
    assertThat(ids()).containsExactly("3");
  }

  @Test
  void aPageThatNoTemplateUsesOrThatGoesWithNextIsRefused() {
    assertThatThrownBy(() -> polling("{url: 'https://a/?page=1', page: body.next}"))
        .hasMessageContaining("has no effect");
    assertThatThrownBy(() -> polling("{url: 'https://a/?p=#{page}', page: body.p, next: body.n}"))
        .hasMessageContaining("cannot go with next");
  }

  private List<String> ids() {
    return fetch.poll().stream().map(Event::id).toList();
  }

  private InMemoryFetch example(String source) throws IOException {
    Matcher settings =
        Pattern.compile("(?m)^  " + source + ":.*\n    type: http_poll\n((    .*\n)+)")
            .matcher(Files.readString(Path.of("docs/guides/http-poll.md")));
    assertThat(settings.find()).isTrue();
    return polling(settings.group(1));
  }

  private InMemoryFetch polling(String yaml) {
    String local = yaml.replaceFirst("https://[^/]+", api.url(""));
    fetch = new InMemoryFetch(new HttpPoll(InMemoryFetch.section(local)));
    return fetch;
  }
}
