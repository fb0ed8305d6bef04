import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.util.Properties;

/**
 * Runs Debezium's embedded engine with a consumer that keeps nothing, and prints the changes a
 * second from its first batch to its last. The arguments are the number of changes, and then the
 * engine's settings as NAME=VALUE.
 */
public final class CountChanges {

  private static long seen;
  private static long inFirstBatch;
  private static long firstAt;

  public static void main(String[] arguments) {
    long total = Long.parseLong(arguments[0]);
    Properties settings = new Properties();
    for (int i = 1; i < arguments.length; i++) {
      String[] setting = arguments[i].split("=", 2);
      settings.setProperty(setting[0], setting[1]);
    }
    // Connect's own records are the engine's fastest format, since nothing is serialized.
    DebeziumEngine.create(Connect.class)
        .using(settings)
        .notifying(
            (changes, committer) -> {
              seen += changes.size();
              if (firstAt == 0 && seen > 0) {
                firstAt = System.nanoTime();
                inFirstBatch = seen;
              }
              if (!changes.isEmpty()) {
                committer.markProcessed(changes.get(changes.size() - 1));
              }
              committer.markBatchFinished();
              if (seen >= total) {
                System.out.println(
                    "rate " + (seen - inFirstBatch) * 1e9 / (System.nanoTime() - firstAt));
                Runtime.getRuntime().halt(0);
              }
            })
        .using(
            (succeeded, message, failure) -> {
              System.out.println(message);
              Runtime.getRuntime().halt(1);
            })
        .build()
        .run();
  }
}
