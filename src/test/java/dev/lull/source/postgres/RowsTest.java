package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.support.json.JsonReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an event says of its row. */
@Tag("slow")
class RowsTest {

  static List<LogicalPostgres> servers() {
    return LogicalPostgres.all();
  }

  /** Each line is a type, and values of it between "|". */
  private static final String VALUES =
      """
      bool: t | f
      int2: -5
      int4: 7
      int8: 9223372036854775807
      float4: 1.5e20 | NaN | -Infinity | -0
      float8: 0.1 | 1e-300 | Infinity
      numeric: 600.00 | NaN | -Infinity | 123456789012345678901234567890.123456789
      money: 12.5
      oid: 42
      text: a "b" \\ ü 😀 | NULL | 5
      varchar(9): x
      char(4): ab
      name: n
      "char": c
      bytea: \\x00ff
      date: 2027-01-02 | infinity | 0044-03-15 BC
      time: 03:04:05.6
      timetz: 03:04:05+02
      timestamp: 2027-01-02 03:04:05.678 | -infinity | 0044-03-15 12:00 BC
      timestamptz: 2027-01-02 03:04:05+05:30 | 1800-01-01 00:00+00 | infinity | 0044-03-15 12:00+00 BC
      interval: 1 year -2 days 03:04
      uuid: 6f1e2d3c-0000-4000-8000-00000000000a
      json: { "a" : [1, 2.50], "b": "\\n" } | null | "x"
      jsonb: {"b": {"c": true}, "a": 1e3}
      jsonpath: $.a[*] ? (@ > 1)
      inet: 10.0.0.1 | 10.0.0.1/8
      cidr: 10.0.0.0/8
      macaddr: 08:00:2b:01:02:03
      macaddr8: 08:00:2b:01:02:03:04:05
      bit(3): 101
      varbit: 10
      point: (1,2)
      line: {1,2,3}
      lseg: [(0,0),(1,1)]
      box: (1,1),(0,0)
      path: [(0,0),(1,1)]
      polygon: ((0,0),(1,1),(1,0))
      circle: <(0,0),1>
      tsvector: a:1 b:2
      tsquery: a & b
      xml: <a b="c"/>
      pg_lsn: 0/16B3748
      pg_snapshot: 10:20:10,14
      xid8: 5
      tid: (0,1)
      regclass: pg_class
      int2vector: 1 2
      oidvector: 1 2
      int4range: [1,5) | empty
      tstzrange: [2027-01-01 00:00+02,)
      nummultirange: {[1,2),[3,4)}
      int4[]: {} | {{1,NULL},{3,4}} | [0:1]={5,6}
      text[]: {"a,b","NULL",NULL,"","{\\"\\\\}"}
      mood: sad
      positive: 5
      positives: {1,2}
      pair: (1,"a ""b"" ","2027-01-02 03:04+01") | (,,)
      """;

  @ParameterizedTest
  @MethodSource("servers")
  void everyTypeAndItsArrayIsWhatToJsonGives(LogicalPostgres server) {
    List<String> columns = new ArrayList<>();
    List<String> inserts = new ArrayList<>();
    for (String line : VALUES.lines().toList()) {
      String[] typeAndValues = line.split(": ", 2);
      String type = typeAndValues[0];
      int n = columns.size();
      columns.add("c%1$d %2$s, a%1$d %2$s[]".formatted(n, type));
      for (String value : typeAndValues[1].split(" \\| ", -1)) {
        inserts.add(
            "INSERT INTO every (c%1$d, a%1$d) VALUES (%2$s, ARRAY[%2$s, %2$s]);"
                .formatted(n, SourceConnection.literal(value) + "::" + type));
      }
    }
    String schema =
        """
        CREATE TYPE mood AS ENUM ('sad');
        CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE DOMAIN positives AS positive[];
        CREATE TYPE pair AS (n int, t text, at timestamptz);
        CREATE TABLE every (id serial PRIMARY KEY, %s, doubled numeric(5, 1) GENERATED ALWAYS AS (id * 2) STORED,
          has_a bool GENERATED ALWAYS AS (c23 ? 'a') STORED %s)
        """
            .formatted(
                String.join(", ", columns),
                server.toString().equals("15")
                    ? ""
                    : ", tripled int GENERATED ALWAYS AS (id * 3) VIRTUAL");
    try (Shop shop = new Shop(server, schema).follow("tables: every")) {
      shop.sql(String.join("\n", inserts));
      List<String> expected =
          shop.sql("SET TimeZone = 'UTC'; SELECT to_json(every) FROM every ORDER BY id").stream()
              .map(row -> JsonReader.parse(row).toString())
              .toList();

      assertThat(data(shop.fetch.await(inserts.size()))).isEqualTo(expected);

      shop.fetch.reset();
      assertThat(data(shop.configure("tables: every, start: snapshot").fetch.poll()))
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void onlyWhatCommittedComesAndAChangeOfKeyIsADeletionAndAnInsertion(LogicalPostgres server) {
    String schema =
        """
        CREATE TABLE orders (id int PRIMARY KEY, status text);
        CREATE TABLE other (id int PRIMARY KEY);
        CREATE SCHEMA billing;
        CREATE TABLE billing."Lines" (n int, invoice text, qty int, PRIMARY KEY (invoice, n));
        ALTER TABLE billing."Lines" REPLICA IDENTITY FULL;
        """;
    try (Shop shop = new Shop(server, schema).follow("tables: [orders, billing.Lines]")) {
      shop.sql(
          """
          BEGIN; INSERT INTO orders VALUES (6, 'never'); ROLLBACK;
          BEGIN; INSERT INTO orders VALUES (7, 'new'); INSERT INTO other VALUES (1);
          SAVEPOINT s; UPDATE orders SET status = 'undone'; ROLLBACK TO s;
          UPDATE orders SET status = 'paid'; COMMIT;
          UPDATE orders SET id = 8; DELETE FROM orders;
          INSERT INTO billing."Lines" VALUES (1, 'a', 2); UPDATE billing."Lines" SET qty = 3;
          TRUNCATE orders, other;
          """);

      assertThat(shop.next(8))
          .containsExactly(
              "orders.inserted orders:7 {'id':7,'status':'new'}",
              "orders.updated orders:7 {'id':7,'status':'paid'}",
              "orders.deleted orders:7 {'id':7}",
              "orders.inserted orders:8 {'id':8,'status':'paid'}",
              "orders.deleted orders:8 {'id':8}",
              "billing.Lines.inserted billing.Lines:a:1 {'n':1,'invoice':'a','qty':2}",
              "billing.Lines.updated billing.Lines:a:1 {'n':1,'invoice':'a','qty':3}",
              "orders.truncated orders {}");
      Event update = shop.fetch.committed().get(6).event();
      assertThat(update.meta().toString())
          .matches("\\{\"table\":\"billing.Lines\",\"lsn\":\"0/\\w+\",\"old\":\\{.*\"qty\":2}}");
      assertThat(Duration.between(update.occurredAt(), Instant.now()))
          .isBetween(Duration.ZERO, Duration.ofMinutes(5));
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aLargeColumnThatAnUpdateLeftAloneIsFilledIn(LogicalPostgres server) {
    String schema =
        """
        CREATE TABLE docs (id int PRIMARY KEY, n int DEFAULT 0, body text);
        ALTER TABLE docs ALTER body SET STORAGE EXTERNAL;
        INSERT INTO docs (id, body) VALUES (1, repeat('a', 5000)), (2, repeat('b', 5000)), (3, repeat('c', 5000));
        """;
    try (Shop shop = new Shop(server, schema).follow("tables: docs")) {
      shop.sql(
          """
          UPDATE docs SET n = 1 WHERE id = 1;
          INSERT INTO docs VALUES (4, 0, repeat('d', 5000)); UPDATE docs SET n = 1 WHERE id = 4;
          UPDATE docs SET body = repeat('e', 5000) WHERE id = 4; UPDATE docs SET n = 2 WHERE id = 4;
          UPDATE docs SET n = 1 WHERE id = 2;
          ALTER TABLE docs REPLICA IDENTITY FULL; UPDATE docs SET n = 1 WHERE id = 3;
          DELETE FROM docs WHERE id > 1;
          """);

      assertThat(shop.fetch.await(10).subList(0, 7))
          .extracting(
              event ->
                  event.data().at("body").asText().replaceAll("^(.)\\1{4999}$", "$1")
                      + event.meta().at("unavailable").asText())
          .containsExactly("a", "d", "d", "e", "e", "[\"body\"]", "c");
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aPartitionGoesByItsRootAndEachRowByTheColumnsOfItsTime(LogicalPostgres server) {
    String schema =
        """
        CREATE TYPE pair AS (a int, b int);
        CREATE TABLE logs (id int PRIMARY KEY, p pair) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF logs FOR VALUES FROM (0) TO (10);
        """;
    try (Shop shop = new Shop(server, schema).follow("tables: logs")) {
      shop.sql(
          """
          INSERT INTO logs VALUES (1, '(1,2)');
          ALTER TABLE logs DROP p, ADD note text; DROP TYPE pair;
          CREATE TABLE high PARTITION OF logs FOR VALUES FROM (10) TO (20);
          UPDATE logs SET id = 11, note = 'moved';
          ALTER TABLE logs RENAME id TO number; DELETE FROM high;
          """);

      assertThat(shop.next(4))
          .containsExactly(
              "logs.inserted logs:1 {'id':1,'p':'(1,2)'}",
              "logs.deleted logs:1 {'id':1}",
              "logs.inserted logs:11 {'id':11,'note':'moved'}",
              "logs.deleted logs:11 {'number':11}");
    }
  }

  @Test
  void mapSeesTheOldRowAndARedactedColumnStaysOutOfMeta() {
    String schema =
        "CREATE TABLE users (name text, mail text); ALTER TABLE users REPLICA IDENTITY FULL";
    try (Shop shop = new Shop(LogicalPostgres.embedded(), schema)) {
      shop.fetch.redacting("data.mail");
      shop.follow(
          "tables: users, map: {when: old != null, entity_id: \"table + action + old.mail\"}");
      shop.sql("INSERT INTO users VALUES ('Ann', 'a@b'); UPDATE users SET mail = 'c@d'");

      List<Event> events = shop.fetch.await(2);

      assertThat(events).extracting(Event::entityId).containsExactly(null, "usersupdateda@b");
      assertThat(events.get(1).meta().at("old")).hasToString("{\"name\":\"Ann\"}");
    }
  }

  private static List<String> data(List<Event> events) {
    return events.stream().map(event -> event.data().toString()).toList();
  }
}
