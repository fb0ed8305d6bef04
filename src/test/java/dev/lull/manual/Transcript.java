package dev.lull.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.cli.Main;
import dev.lull.app.cli.Terminal;
import dev.lull.testing.Program;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Runs a {@code console} block of the manual in a folder, and compares what is printed with what
 * the page shows. There, "..." stands for any text, and neither times nor white space count.
 *
 * <p>{@code cat FILE} writes the file that it shows, and {@code export} sets variables. {@code
 * lull} runs in this process, which saves starting a JVM for each. All else runs in a shell.
 */
final class Transcript {

  /** Commands that only ask, and so may be repeated until the gateway has got that far. */
  private static final Pattern ASKS = Pattern.compile("lull (status|events|dead|why)\\b.*");

  private final Path folder;
  private final Map<String, String> addresses;
  private final Map<String, String> environment = new HashMap<>();

  /** The addresses are those that the page names, each with the one that serves it here. */
  Transcript(Path folder, Map<String, String> addresses) {
    this.folder = folder;
    this.addresses = addresses;
    environment.put("LULL_CONFIG", folder.resolve("config/lull.yaml").toString());
    environment.put("no_proxy", "*");
  }

  void run(String block) throws IOException {
    for (String step : block.replace("\\\n", "").substring(2).split("\n\\$ ", -1)) {
      String[] commandAndOutput = (step + "\n").split("\n", 2);
      run(commandAndOutput[0], commandAndOutput[1].strip());
    }
  }

  /** A page's text with the addresses that serve it here. */
  String local(String written) {
    String text = written;
    for (Map.Entry<String, String> address : addresses.entrySet()) {
      text = text.replace(address.getKey(), address.getValue());
    }
    return text;
  }

  private Program shell(String script) {
    Page.found("\\b(curl|mosquitto_pub)\\b", script).forEach(Program::require);
    // Into a file, curl would print its progress, as it does not on a terminal.
    String quiet = local(script).replace("curl ", "curl -sS ");
    return new Program(folder, environment, List.of("sh", "-c", quiet));
  }

  void write(String file, String text) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(folder.resolve(file), text);
  }

  private void compare(String command, String printed, String shown) {
    String output = printed.replace(folder + "/", "");
    String pattern =
        Arrays.stream(essence(local(shown)).split("\\.\\.\\.", -1))
            .map(Pattern::quote)
            .collect(joining(".*"));
    assertThat(essence(output))
        .withFailMessage("$ %s\nprinted\n%s\nbut the manual shows\n%s", command, output, shown)
        .matches(pattern);
  }

  private static String essence(String text) {
    return text.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z", "TIME").replaceAll("\\s", "");
  }

  /** Runs one command, and compares what it prints with what the page shows. */
  void run(String command, String shown) throws IOException {
    List<String> words =
        Page.found("('[^']*'|\"[^\"]*\"|\\S+)", command).stream()
            .map(word -> word.replaceAll("^(['\"])(.*)\\1$", "$2"))
            .toList();
    List<String> arguments = words.subList(1, words.size());
    switch (words.get(0)) {
      case "cat" -> write(arguments.get(0), shown);
      case "export" ->
          arguments.stream()
              .map(assignment -> assignment.split("=", 2))
              .forEach(variable -> environment.put(variable[0], variable[1]));
      case "lull", "bin/lull" -> {
        if (ASKS.matcher(command).matches()) {
          Wait.until(() -> compare(command, lull(arguments), shown));
        } else {
          compare(command, lull(arguments), shown);
        }
      }
      default -> runInShell(command, shown);
    }
  }

  private String lull(List<String> arguments) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    Main.run(
        new Terminal(InputStream.nullInputStream(), out, out, environment),
        arguments.stream().map(this::inFolder).toArray(String[]::new));
    return printed.toString();
  }

  /** This process has another working directory, so a file that the page made needs its path. */
  private String inFolder(String word) {
    boolean isFile = word.matches("\\w+\\.\\w+") && Files.exists(folder.resolve(word));
    return isFile ? folder.resolve(word).toString() : word;
  }

  private void runInShell(String command, String shown) {
    boolean endless = command.startsWith("curl -N");
    try (Program program = shell(endless ? "exec " + command : command)) {
      if (endless) {
        Wait.until(() -> compare(command, program.output(), shown));
      } else {
        assertThat(program.awaitExit()).as(program.output()).isZero();
        compare(command, program.output(), shown);
      }
    }
  }
}
