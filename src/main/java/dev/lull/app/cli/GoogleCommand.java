package dev.lull.app.cli;

import static java.util.Objects.requireNonNull;

import dev.lull.source.google.CalendarList;
import dev.lull.source.google.Consent;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.Scopes;
import dev.lull.support.config.OwnerOnly;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(description = "Sign in to Google, for the Drive, Gmail and Calendar sources.")
final class GoogleCommand extends Subcommand {

  @Spec @Nullable CommandSpec spec;

  @Override
  public void run() {
    throw new ParameterException(
        requireNonNull(spec).commandLine(), "name a command: auth or list-calendars");
  }

  @Command(description = "Ask for access to a Google account, and write a token file.")
  void auth(
      @Option(
              names = "--credentials-file",
              required = true,
              paramLabel = "FILE",
              description = "The JSON of an OAuth client of the type \"Desktop app\".")
          Path clientFile,
      @Option(
              names = "--scopes",
              required = true,
              paramLabel = "LIST",
              description =
                  "Any of drive, drive_metadata, gmail, calendar, contacts, all and scope URLs, between commas.")
          String scopeList,
      @Option(
              names = "--token",
              required = true,
              paramLabel = "FILE",
              description = "Where to write the token file.")
          Path tokenFile) {
    List<String> scopes = Scopes.parse(scopeList);
    checkPlace(tokenFile, clientFile);
    Json token;
    try (Redirect redirect = new Redirect();
        HttpClient http = http()) {
      Consent consent = new Consent(clientFile, scopes, redirect.address());
      redirect.expect(consent, terminal());
      out().printf("Open this address in a browser, and allow access:%n%n%s%n%n", consent.url());
      out()
          .println(
              "If the browser is on another machine, it will end on a page that does not load.");
      out().println("Then paste that page's address here.");
      out().flush();
      token = consent.redeem(redirect.await(), http);
    }
    try {
      OwnerOnly.write(tokenFile, token + "\n");
    } catch (IOException e) {
      throw new InvalidInputException("cannot write " + tokenFile + ": " + e);
    }
    out().println("Wrote " + tokenFile);
    List<String> granted = ResponseFields.texts(token.at("scopes"));
    scopes.stream()
        .filter(scope -> !granted.contains(scope))
        .forEach(
            scope ->
                terminal()
                    .err()
                    .println(
                        "lull: "
                            + scope
                            + " was not granted; to use it, run this again and tick its box"));
  }

  @Command(
      name = "list-calendars",
      description = "List the calendars that a token can read, with their ids.")
  void listCalendars(
      @Option(
              names = "--token-file",
              required = true,
              paramLabel = "FILE",
              description = "The token file.")
          Path tokenFile,
      @Option(
              names = "--impersonate",
              paramLabel = "ADDRESS",
              description = "The user for whom a service account acts.")
          Optional<String> user,
      @Option(
              names = "--api-url",
              paramLabel = "URL",
              description = "Replaces the scheme and host of Google's API.")
          Optional<String> address) {
    // The user copies the id, so it must not be shortened.
    Table table = new Table(1000, List.of("NAME", "ACCESS", "ID"));
    try (HttpClient http = http()) {
      CalendarList.read(tokenFile, user, address.map(GoogleApi::address), http)
          .forEach(
              calendar ->
                  table.add(calendar.at("summary"), calendar.at("accessRole"), calendar.at("id")));
    }
    table.print(out(), "No calendars.");
  }

  private HttpClient http() {
    return HttpClient.of(this::variable, GoogleApi.TIMEOUT);
  }

  /** Checks that the token file can be written, before the user goes through the consent page. */
  private static void checkPlace(Path tokenFile, Path clientFile) {
    Path path = tokenFile.toAbsolutePath().normalize();
    if (path.equals(clientFile.toAbsolutePath().normalize())) {
      throw new InvalidInputException(
          "--token would overwrite --credentials-file; name another file");
    }
    Path folder = path.getParent();
    while (folder != null && !Files.exists(folder)) {
      folder = folder.getParent();
    }
    if (folder == null
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)
        || Files.isDirectory(path)) {
      throw new InvalidInputException("cannot write a file at " + tokenFile);
    }
  }
}
