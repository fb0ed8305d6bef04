package dev.lull.sink;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TracingTest {

  private static final String FIRST = "00-" + "a1".repeat(16) + "-" + "b2".repeat(8) + "-01";
  private static final String LAST = FIRST.replace('a', 'c');

  @Test
  void aWindowIsSentInTheTraceOfItsLastEventAndListsTheOthers() {
    try (Receiver receiver = new Receiver();
        TestGateway gateway =
            TestGateway.start(
                """
                sources:
                  s: {type: http, coalesce: [{match: e, strategy: batch, window: 1h, aggregation: collect}]}
                sinks: {out: {type: webhook, url: "%s"}}
                """
                    .formatted(receiver.url()))) {
      String event = json("{'event_type':'e','entity_id':'a'}");
      gateway.ingest("s", event, "TraceParent", FIRST);
      gateway.ingest("s", event, "traceparent", "broken");
      gateway.ingest("s", event, "traceparent", LAST, "tracestate", "a=1", "tracestate", "b=2");
      gateway.flushAll();

      assertThat(
              each(
                  receiver.awaitTaken(1).get(0).at("meta", "items").elements().toList(),
                  "traceparent"))
          .containsExactly(FIRST, "", LAST);
      assertThat(receiver.calls().get(0).headers().get("traceparent")).containsExactly(LAST);
      assertThat(receiver.calls().get(0).headers().get("tracestate")).containsExactly("a=1,b=2");
    }
  }
}
