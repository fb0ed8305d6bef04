package dev.lull.source.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.support.json.Json;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpPollTest {

  private static final String BY_ID = "map: {split: body, event_id: item.id, data: item.id}";

  private static final String BY_ENTITY = "map: {split: body, entity_id: item.host, data: item.is}";

  private final FakeApi api = new FakeApi();
  private final InMemoryFetch fetch = new InMemoryFetch(polling("/items", BY_ID));

  @AfterEach
  void stop() {
    fetch.close();
    api.close();
  }

  @Test
  void everyPageIsAskedConditionallyAndEachItemIsReleasedOnce() {
    api.serve("/items", "[{'id':1},{'id':2}]", "Link", "<?page=2>; rel=\"next\"");
    api.serve("/items?page=2", "[]", "Link", "</items?page=3>; rel=next");
    api.serve("/items?page=3", "[{'id':2},{'id':3}]");
    assertThat(poll()).containsExactly("1", "2", "3");
    api.takeLog();

    api.serve("/items?page=3", "[{'id':3,'edited':true},{'id':4}]");

    assertThat(poll()).containsExactly("4");
    assertThat(api.takeLog())
        .containsExactly("/items 304", "/items?page=2 304", "/items?page=3 200");
  }

  @Test
  void itemsWithoutAnIdAreKnownByWhatTheyHold() {
    fetch.restart(polling("/log", "map: {split: body}"));
    api.serve("/log", "[{'a':1,'b':2},'beep','beep']");
    assertThat(poll()).containsExactly("{\"a\":1,\"b\":2}", "beep", "beep");

    api.serve("/log", "['beep','beep','beep',{'b':2,'a':1}]");

    assertThat(poll()).containsExactly("beep");
    assertThat(fetch.snapshots().toString()).doesNotContain("beep");
  }

  @Test
  void anItemWithoutAnIdIsComparedWithItsEntitysLast() {
    fetch.restart(polling("/hosts", BY_ENTITY));
    List<String> released = new ArrayList<>();
    for (String state : List.of("up", "down", "down", "up")) {
      api.serve("/hosts", "[{'host':'a','is':'" + state + "'},{'host':'b','is':'idle'}]");
      released.addAll(poll());
      fetch.restart();
    }

    assertThat(released).containsExactly("up", "idle", "down", "up");
  }

  @Test
  void anEntityThatIsListedSeveralTimesRepeatsNothing() {
    fetch.restart(polling("/log", BY_ENTITY));
    api.serve("/log", "[{'host':'a','is':1},{'host':'b','is':2}]", "Link", "<?p=2>; rel=next");
    api.serve("/log?p=2", "[{'host':'a','is':3}]");
    assertThat(poll()).containsExactly("1", "2", "3");

    api.serve("/log?p=2", "[{'host':'a','is':3},{'host':'b','is':4}]");
    assertThat(poll()).containsExactly("4");

    for (int day = 0; day < 3; day++) {
      fetch.advance(Duration.ofDays(1));
      assertThat(poll()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 500, 200})
  void aKeptLinkThatFailsSendsThePollBackToItsFirstPage(int status) {
    api.serve("/items", "[{'id':1}]", "Link", "<?token=old>; rel=next");
    fetch.step();
    fetch.restart();
    api.serve("/items?token=old", "<html>Expired");
    if (status != 200) {
      api.refuse("/items?token=old", status);
    }
    assertThat(failure().advice()).contains("first page");

    api.serve("/items", "[{'id':1},{'id':2}]");

    assertThat(poll()).containsExactly("1", "2");
  }

  @Test
  void aPageThatFailsOnceIsAskedAgain() {
    api.serve("/items", "[{'id':1}]", "Link", "<?page=2>; rel=next");
    api.refuse("/items?page=2", 500);
    failure();
    api.takeLog();
    api.serve("/items?page=2", "[{'id':2}]");

    assertThat(poll()).containsExactly("1", "2");
    assertThat(api.takeLog()).containsExactly("/items?page=2 200");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "[{'id':0}]"})
  void pagesThatAddNothingEndThePollWithAWarning(String body) {
    for (int page = 0; page < 100; page++) {
      api.serve("/items?p=" + page, body, "Link", "<?p=" + (page + 1) + ">; rel=next");
    }
    fetch.restart(polling("/items?p=0", BY_ID));
    poll();
    assertThat(api.takeLog()).hasSizeLessThan(30);
    assertThat(fetch.warnings().get("pages")).contains("added no item");

    api.serve("/items?p=0", "[{'id':1}]", "Link", "<?p=1>; rel=next");

    assertThat(poll()).containsExactly("1");
    assertThat(api.takeLog()).hasSizeLessThan(30);
    assertThat(fetch.snapshots()).hasSizeLessThan(35);
  }

  @Test
  void aSingleDocumentIsReleasedWheneverItChanges() {
    fetch.restart(polling("/status", "map: {data: body.state}"));
    int polls = 0;
    for (String state : List.of("up", "up", "down", "up")) {
      api.serve("/status", "{'state':'" + state + "','polls':" + polls++ + "}");
      fetch.poll();
    }

    assertThat(fetch.committed())
        .extracting(incoming -> incoming.event().data().asText())
        .containsExactly("up", "down", "up");
  }

  @Test
  void anItemIsRememberedForAsLongAsItIsListedAndThirtyDaysMore() {
    api.serve("/items", "[{'id':'stays'},{'id':'goes'}]");
    poll();
    api.serve("/items", "[{'id':'stays'}]");
    fetch.advance(Duration.ofDays(400));
    poll();
    assertThat(fetch.snapshots()).as("an outage ages nothing").hasSize(3);

    for (int day = 0; day < 31; day++) {
      fetch.advance(Duration.ofDays(1));
      assertThat(poll()).isEmpty();
    }

    api.serve("/items", "[{'id':'stays'},{'id':'goes'}]");
    assertThat(poll()).containsExactly("goes");
  }

  @Test
  void theCursorGoesIntoTheNextRequestAndOutlastsEmptyPagesAndRestarts() {
    fetch.restart(polling("/items?since=#{cursor}", BY_ID + ", cursor: 'body[0].id'"));
    api.serve("/items?since=", "[{'id':'a&b'}]");
    api.serve("/items?since=a%26b", "[]");

    poll();
    poll();
    fetch.restart();
    poll();

    assertThat(api.takeLog())
        .containsExactly("/items?since= 200", "/items?since=a%26b 200", "/items?since=a%26b 304");
  }

  @Test
  void anotherQueryDropsTheCursorButRepeatsNothing() {
    String settings = BY_ID + ", cursor: 'body[0].id'";
    fetch.restart(polling("/items?team=a&since=#{cursor}", settings));
    api.serve("/items?team=a&since=", "[{'id':9}]");
    poll();

    fetch.restart(polling("/items?team=all&since=#{cursor}", settings));
    api.serve("/items?team=all&since=", "[{'id':9},{'id':2}]");

    assertThat(poll()).containsExactly("2");
  }

  @Test
  void aPostCanCarryTheCursorAndNextCanComeFromTheBody() {
    fetch.restart(
        polling(
            "/search",
            "method: POST, payload: {after: '#{cursor}'}, cursor: body.token, next: body.more,"
                + " map: {split: body.hits}"));
    api.serve("/search", "{'hits':['a'],'token':5,'more':'search?p=a b'}");
    api.serve("/search?p=a%20b", "{'hits':['b'],'token':6,'more':''}");

    assertThat(poll()).containsExactly("a", "b");
    assertThat(api.takeLog())
        .containsExactly("/search{\"after\":null} 200", "/search?p=a%20b{\"after\":5} 200");
  }

  @Test
  void aFeedInXmlIsAListEvenWithOneItem() {
    fetch.restart(polling("/rss", "map: {split: body.rss.channel.item, data: item.title}"));
    api.serve(
        "/rss",
        "<rss><channel><item><title>Only</title></item></channel></rss>",
        "Content-Type",
        "application/rss+xml");

    assertThat(poll()).containsExactly("Only");
  }

  @ParameterizedTest
  @CsvSource({"0,false", "0,true", "1,false", "1,true", "2,false", "2,true"})
  void aCommitInDoubtAtAnyStepLosesAndRepeatsNothing(int step, boolean stored) {
    api.serve("/items", "[{'id':1}]", "Link", "<?page=2>; rel=next");
    api.serve("/items?page=2", "[{'id':2}]", "Link", "<?page=3>; rel=next");
    api.serve("/items?page=3", "[{'id':3}]");
    IntStream.range(0, step).forEach(n -> fetch.step());
    fetch.failNextCommit(stored);
    assertThatThrownBy(fetch::step).isInstanceOf(InMemoryFetch.CommitFailed.class);

    assertThat(poll()).containsExactly("1", "2", "3");
  }

  @Test
  void aLongPageIsCommittedInPartsAndGoesOnAfterAFailure() {
    List<Json> items = IntStream.range(0, 2500).mapToObj(n -> Json.object("id", n)).toList();
    api.serve("/items", Json.of(items).toString());
    fetch.failNextCommit(true);
    assertThatThrownBy(fetch::step).isInstanceOf(InMemoryFetch.CommitFailed.class);

    assertThat(fetch.take()).hasSize(1000);
    assertThat(poll()).hasSize(1500).startsWith("1000");
  }

  @Test
  void aRateLimitIsWaitedOutAndPagingGoesOnWhereItWas() {
    api.serve("/items", "[{'id':1}]", "Link", "<?page=2>; rel=next");
    api.refuse("/items?page=2", 429, "Retry-After", "120");
    assertThat(failure().minimumPause()).isEqualTo(Duration.ofMinutes(2));
    api.takeLog();

    api.serve("/items?page=2", "[{'id':2}]");

    assertThat(poll()).containsExactly("1", "2");
    assertThat(api.takeLog()).containsExactly("/items?page=2 200");
  }

  @Test
  void aPageThatHasExpiredSendsThePollBackToItsFirstPageAndCursor() {
    fetch.restart(polling("/items?since=#{cursor}", BY_ID + ", cursor: 'body[0].id'"));
    api.serve("/items?since=", "[{'id':2}]", "Link", "<?token=old>; rel=next");
    assertThat(failure()).hasMessageEndingWith("HTTP 404");

    api.serve("/items?since=", "[{'id':2}]", "Link", "<?token=new>; rel=next");
    api.serve("/items?token=new", "[{'id':1}]");

    assertThat(poll()).containsExactly("2", "1");
  }

  @Test
  void aLinkToAnotherOriginIsNotFollowedAndACircleEnds() {
    try (FakeApi other = new FakeApi()) {
      api.serve("/items", "[{'id':1}]", "Link", "<" + other.url("/items") + ">; rel=next");
      assertThat(failure()).hasMessageContaining("not the origin of url");
      assertThat(other.takeLog()).isEmpty();
    }
    assertThat(fetch.take()).as("the page itself was good").hasSize(1);

    api.serve("/items", "[{'id':2}]", "Link", "</items>; rel=next");
    assertThat(poll()).containsExactly("2");
  }

  @Test
  void anItemThatIsNoEventIsRejectedOnceAndBlocksNothing() {
    fetch.restart(polling("/items", "map: {split: body, occurred_at: item.at, data: item.id}"));
    api.serve("/items", "[{'id':1,'at':'soon'},{'id':2}]");
    poll();
    api.serve("/items", "[{'id':1,'at':'soon'},{'id':2},{'id':3}]");
    poll();

    assertThat(fetch.committed())
        .extracting(incoming -> incoming.event().data() + " " + (incoming.rejection() != null))
        .containsExactly("1 true", "2 false", "3 false");

    fetch.restart(polling("/items", "map: {split: body, data: item.id}"));
    assertThat(poll()).as("once the map is mended").containsExactly("1");
  }

  @Test
  void failuresSayWhatToDoAndShowNoSecret() {
    fetch.restart(polling("/items?key=hush", BY_ID));
    api.refuse("/items?key=hush", 401);
    FetchException refused = failure();
    assertThat(refused).hasMessage(api.url(" answered HTTP 401"));
    assertThat(refused.advice()).contains("check the login");

    api.serve("/items?key=hush", "{'error':'for ann@example.com'}");
    assertThat(failure()).hasMessageContaining("map.split");
    fetch.redacting("data.error");
    assertThat(failure()).hasMessageContaining("map.split").hasMessageNotContaining("ann@");
  }

  @Test
  void linkHeadersAreReadAsServersWriteThem() {
    assertThat(Links.next("<a,b>; title=\"x, <y>; rel=next\"; rel=prev, <c>;REL=\"last Next\""))
        .isEqualTo("c");
    assertThat(Links.next("<a>; rel=\"next-archive\"")).isEmpty();
    assertThat(Links.resolve(URI.create("http://me:pw@host/a/b?x=1"), "?x={2}"))
        .hasToString("http://host/a/b?x=%7B2%7D");
  }

  @Test
  void idsThatDifferOnlyInTheirScopeAreTwoItems() {
    api.serve("/items", "[{'repo':'a','id':1},{'repo':'b','id':1}]");
    fetch.restart(
        polling(
            "/items",
            "map: {split: body, event_id: item.id, id_scope: item.repo, data: item.repo}"));

    assertThat(poll()).containsExactly("a", "b");
  }

  @Test
  void anItemThatWasRejectedComesOnceTheMapIsMended() {
    String map = "map: {split: body, event_id: item.id, data: item.id, entity_id: %s}";
    api.serve("/items", "[{'id':1,'owner':{'name':'a'}}]");
    fetch.restart(polling("/items", map.formatted("item.owner")));
    fetch.poll();
    api.serve("/items", "[{'id':1,'owner':{'name':'a'},'seen':true}]");
    fetch.restart(polling("/items", map.formatted("item.owner.name")));

    assertThat(fetch.poll()).extracting(Event::entityId).containsExactly("a");
  }

  @Test
  void aKeyThatTheServerHandsBackInALinkIsNotStored() {
    api.serve(
        "/items?api_key=hunter2",
        "[{'id':1}]",
        "Link",
        "</items?api_key=hunter2&page=2>; rel=next");
    api.serve("/items?api_key=hunter2&page=2", "[{'id':2}]");
    fetch.restart(polling("/items?api_key=hunter2", BY_ID));
    fetch.step();

    assertThat(fetch.cursor() + " " + fetch.snapshots())
        .contains("page=2")
        .doesNotContain("hunter2");
    assertThat(poll()).containsExactly("1", "2");
  }

  @Test
  void aCursorThatIsNamedLikeASecretStaysInALinkAsTheServerWroteIt() {
    fetch.restart(polling("/items?sync_token=#{cursor}", BY_ID + ", cursor: 'body[0].id'"));
    api.serve("/items?sync_token=", "[{'id':1}]");
    poll();
    api.serve("/items?sync_token=1", "[{'id':3}]", "Link", "<?sync_token=1&page=2>; rel=next");
    api.serve("/items?sync_token=1&page=2", "[{'id':2}]");
    api.serve("/items?sync_token=3&page=2", "[]");

    assertThat(poll()).containsExactly("3", "2");
  }

  private List<String> poll() {
    return fetch.poll().stream().map(event -> event.data().asText()).toList();
  }

  private FetchException failure() {
    return catchThrowableOfType(FetchException.class, fetch::poll);
  }

  private HttpPoll polling(String target, String settings) {
    return new HttpPoll(
        InMemoryFetch.section("{url: '%s', %s}".formatted(api.url(target), settings)));
  }
}
