package dev.lull.app.cli;

import static java.util.stream.Collectors.joining;

import dev.lull.app.admin.AdminAccess;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.config.Section;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that asks a running gateway, which it finds through the same configuration. */
abstract class ClientCommand extends Subcommand {

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The gateway. Default: LULL_URL, else the configured one. LULL_ADMIN_TOKEN gives its token.")
  @Nullable String url;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  public final void run() {
    Supplier<Section> root = () -> configFile().root().section();
    Optional<String> named = Optional.ofNullable(url).or(() -> variable("LULL_URL"));
    String gateway =
        named.orElseGet(() -> ServerSettings.localUrl(root.get().section(ServerSettings.KEY)));
    String token = variable("LULL_ADMIN_TOKEN").orElseGet(() -> configuredToken(root.get()));
    run(new AdminClient(gateway, named.isEmpty(), token));
  }

  abstract void run(AdminClient gateway);

  /** Prints an answer as JSON or in words. */
  void report(Json answer, String words) {
    out().println(json ? answer : words);
  }

  /** Prints items as a JSON array or as a table. */
  void report(List<Json> items, String ifEmpty, Column... columns) {
    if (json) {
      out().println(items.stream().map(Json::toString).collect(joining(",\n", "[", "]")));
    } else {
      Table.of(items, columns).print(out(), ifEmpty);
    }
  }

  static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static String sinkPath(String sink, String rest) {
    return "/api/sinks/" + Escape.URL.apply(sink) + rest;
  }

  private static String configuredToken(Section root) {
    Optional<String> configured = root.section(ServerSettings.KEY).find(ServerSettings.ADMIN_TOKEN);
    try {
      return configured.isPresent()
          ? configured.get()
          : Files.readString(
                  AdminAccess.tokenFile(
                      DatabaseSettings.folder(root.section(DatabaseSettings.KEY))))
              .strip();
    } catch (IOException e) {
      // There is no token file, so probably no gateway runs. The call itself gives the clearest
      // error.
      return "unknown";
    }
  }
}
