package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.source.google.standin.TokenStandIn;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GoogleCommandTest {

  private final GoogleStandIn google = new GoogleStandIn();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final PipedOutputStream keyboard = new PipedOutputStream();
  private Terminal terminal;
  private Path client;
  private Path token;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    terminal =
        new Terminal(
            new PipedInputStream(keyboard),
            new PrintWriter(out),
            new PrintWriter(err, true),
            Map.of());
    client = google.writeClient(folder.resolve("client.json"));
    token = folder.resolve("data/token.json");
  }

  @AfterEach
  void stop() throws IOException {
    keyboard.close();
    google.close();
  }

  @Test
  void takesTheBrowsersRedirectAndWritesATokenForItsOwnerAlone() throws IOException {
    keyboard.close();
    CompletableFuture<Integer> command = auth("Drive, calendar");
    String redirect = google.tokens.consent(consentPage());

    assertThat(visit(redirect.replaceFirst("state=.", "state=~"))).isEqualTo(400);
    assertThat(visit(redirect)).isEqualTo(200);

    assertThat(command.join()).isZero();
    assertThat(err.toString()).isEmpty();
    assertThat(out.toString()).doesNotContain(TokenStandIn.CLIENT_SECRET, "refresh-");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(token)))
        .isEqualTo("rw-------");

    String longId = "c_" + "0".repeat(64) + "@group.calendar.google.com";
    google.calendar.addCalendar(longId);
    google.calendar.addCalendar("team");
    assertThat(run("list-calendars", "--token-file", token.toString(), "--api-url", google.url()))
        .isZero();
    assertThat(out.toString())
        .contains("Name of team", "owner   " + longId + "\n", "owner   primary\n");
  }

  @Test
  void takesAPastedRedirectAndNamesWhatWasNotGranted() throws IOException {
    CompletableFuture<Integer> command = auth("gmail,calendar");
    String redirect =
        google.tokens.consent(consentPage(), "https://www.googleapis.com/auth/calendar.readonly");
    keyboard.write(("4/only-the-code\n \"" + redirect + "\" \n").getBytes(UTF_8));
    keyboard.flush();

    assertThat(command.join()).isZero();
    assertThat(err.toString())
        .contains("Paste the whole address", "calendar.readonly was not granted");
    assertThat(run("list-calendars", "--token-file", token.toString(), "--api-url", google.url()))
        .isOne();
    assertThat(err.toString()).contains("calendar among its --scopes");
  }

  @Test
  void aRefusalLeavesTheOldTokenAsItIs() throws IOException {
    Files.createDirectories(token.getParent());
    Files.writeString(token, "old");
    CompletableFuture<Integer> command = auth("all");
    visit(google.tokens.consent(consentPage()).replaceFirst("code=.*", "error=access_denied"));

    assertThat(command.join()).isOne();
    assertThat(err.toString()).contains("Google gave no access: access_denied");
    assertThat(token).hasContent("old");
  }

  @Test
  void mistakesAreFoundBeforeTheUserIsSentToGoogle() {
    assertThat(auth("gmial").join()).isOne();
    token = client;
    assertThat(auth("gmail").join()).isOne();
    token = client.resolveSibling("other.json");
    google.writeToken(client, "gmail");
    assertThat(auth("gmail").join()).isOne();

    assertThat(err.toString())
        .contains("did you mean \"gmail\"", "would overwrite", "does not describe an OAuth client");
    assertThat(out.toString()).isEmpty();
  }

  private CompletableFuture<Integer> auth(String scopes) {
    return CompletableFuture.supplyAsync(
        () ->
            run(
                "auth",
                "--credentials-file",
                client.toString(),
                "--scopes",
                scopes,
                "--token",
                token.toString()));
  }

  private int run(String... arguments) {
    return Main.run(
        terminal, Stream.concat(Stream.of("google"), Stream.of(arguments)).toArray(String[]::new));
  }

  private String consentPage() {
    Wait.until(() -> assertThat(out.toString()).contains("paste"));
    return out.toString()
        .lines()
        .filter(line -> line.startsWith(google.url()))
        .findFirst()
        .orElseThrow();
  }

  private static int visit(String address) throws IOException {
    return ((HttpURLConnection) URI.create(address).toURL().openConnection()).getResponseCode();
  }
}
