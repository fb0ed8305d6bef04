package dev.lull.app.cli;

import dev.lull.app.admin.Installation;
import dev.lull.stream.LullStream;
import dev.lull.stream.config.StreamConfig;
import dev.lull.support.config.ConfigFile;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Run the rules on Kafka Streams, from topic to topic, with no database.")
final class StreamCommand extends Subcommand {

  @Option(names = "--check", description = "Only validate the configuration, without a broker.")
  boolean check;

  @Override
  public void run() {
    StreamConfig checked =
        StreamConfig.read(ConfigFile.read(configPath(), terminal().environment()));
    if (check) {
      checked.summary().forEach(out()::println);
      out().println(checked.origin() + " is valid");
      return;
    }
    Signals.stopWith(new LullStream(checked).start(Installation.version())::close);
    // The process runs until a signal starts the shutdown hook.
    new CompletableFuture<Void>().join();
  }
}
