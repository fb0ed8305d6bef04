package dev.lull.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.cli.Main;
import dev.lull.app.cli.Terminal;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A reader finds every page, command and preset, and no link leads nowhere. */
class IndexTest {

  private static final Page README = Page.read(Path.of("README.md"));

  @Test
  void everyLinkLeadsToAFileAndAHeading() {
    List<String> broken = new ArrayList<>();
    Stream.concat(Page.all().stream(), Stream.of(README, Page.read(Path.of("CHANGELOG.md"))))
        .forEach(
            page ->
                page.links().stream()
                    .filter(link -> !leadsSomewhere(page, link))
                    .forEach(link -> broken.add(page + ": " + link)));

    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeListsEveryPage() {
    assertThat(README.links()).containsAll(Page.all().stream().map(Page::toString).toList());
  }

  @Test
  void everyCommandIsListedOnce() {
    assertThat(namesInTables(Page.named("operating")))
        .containsExactlyInAnyOrderElementsOf(Page.found("(?m)^  ([a-z]+) ", lull("--help")));
  }

  @Test
  void everyPresetIsListed() {
    assertThat(namesInTables(Page.named("senders")))
        .containsAll(Page.found("(?m)^([a-z_]+)\\b", lull("preset")))
        .isNotEmpty();
  }

  private static boolean leadsSomewhere(Page from, String link) {
    String[] fileAndAnchor = link.split("#", 2);
    Path file = link.startsWith("#") ? from.path() : from.path().resolveSibling(fileAndAnchor[0]);
    return Files.exists(file)
        && (fileAndAnchor.length == 1 || Page.read(file).anchors().contains(fileAndAnchor[1]));
  }

  /** What stands as code in the first column. */
  private static List<String> namesInTables(Page page) {
    return Page.found("`([^`]+)`", String.join("", Page.found("(?m)^\\|([^|]*)", page.text())));
  }

  private static String lull(String argument) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    Main.run(new Terminal(InputStream.nullInputStream(), out, out, Map.of()), argument);
    return printed.toString();
  }
}
