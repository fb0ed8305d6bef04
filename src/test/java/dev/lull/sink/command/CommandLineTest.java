package dev.lull.sink.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.testing.Hostile;
import dev.lull.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {

  private static final String NASTY =
      "a  b'; touch pwned; '\"$(touch pwned)`touch pwned` $HOME * \\n\\\né😀\nEOF\n-";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "printf %s #root.entity_id",
        "printf %s '#root.entity_id'",
        "printf %s \"#root.entity_id\"",
        "printf %s ''#root.entity_id\"\"",
        "printf %s \"$(printf %s #root.entity_id)\"",
        "printf %s \"$(printf %s \"#root.entity_id\")\"",
        "printf %s \"`printf %s '#root.entity_id'`\"",
        "printf %s \"${unset:-#root.entity_id}\"",
        "# it's a comment\nx=#root.entity_id; (printf %s \"$x\") 2>&1",
        "case a in a) printf %s #root.entity_id;; esac",
        "cat <<EOF\n#root.entity_id\nEOF",
        "sh -c 'printf %s \"$1\"' sh #root.entity_id"
      })
  void aPlaceholderIsLiteralUnderAnyQuoting(String script) throws IOException {
    assertThat(run(Json.of(script))).isEqualTo(NASTY);
    assertThat(folder.resolve("pwned")).doesNotExist();
  }

  @Test
  void anyValueIsOneWord() throws IOException {
    List<String> values = Hostile.texts(300).stream().filter(text -> text.indexOf(0) < 0).toList();
    StringBuilder script = new StringBuilder();
    for (int i = 0; i < values.size(); i++) {
      script.append(
          "printf '[%%s]' %s#{data[%d]}%1$s; ".formatted(List.of("", "'", "\"").get(i % 3), i));
    }

    assertThat(run(Json.of(script), Json.object("data", values)))
        .isEqualTo("[" + String.join("][", values) + "]");
  }

  @Test
  void aListRunsWithoutInterpretingAnything() throws IOException {
    assertThat(
            run(Json.of(List.of("printf", "%s|", "$HOME", "<#root.entity_id>", "#root.data.none"))))
        .isEqualTo("$HOME|<" + NASTY + ">||");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[sh, -c, 'echo #root.entity_id']",
        "[/usr/bin/env, bash, -euo, pipefail, -c, 'echo \"$root\"']",
        "[bash, -lc, --, 'echo #root.entity_id']",
        "[ssh, host, deploy, '#root.entity_id']",
        "['#root.entity_id']",
        "[python3, -uc, 'print(\"#root.entity_id\")']",
        "[sudo, -u, app, /usr/bin/node, '--eval=f(#root.id)']",
        "'perl -ne \"print #root.id\"'",
        "[awk, -F, ',', '/#root.entity_id/', log]",
        "[psql, app, -c, 'SELECT #root.id']",
        "'eval #{data.x}'",
        "'sudo sh -c \"echo #root.entity_id\"'",
        "'true && eval echo #root.entity_id'",
        "'echo #root.entity_id | sh'",
        "'echo #root.entity_id | sudo -u deploy sh > out.log 2>&1'",
        "[sudo, -u, deploy, ssh, host, deploy, '#root.entity_id']",
        "\"ssh -p 22 host <<E\\ndeploy #root.entity_id\\nE\"",
        "'if [[ #root.id -gt 5 ]]; then true; fi'",
        "'$(echo #root.entity_id)'",
        "'echo $((#root.id + 1))'",
        "\"cat <<'E'\\n#root.id\\nE\""
      })
  void aPlaceholderThatWouldBeCodeIsRefused(String yaml) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("placeholder");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[python3, -c, 'import sys; print(sys.argv[1])', '#root.entity_id']",
        "[python3, tools/sync.py, -c, '#root.entity_id']",
        "[node, app.js, -p, '#root.entity_id']",
        "[awk, -v, 'id=#root.entity_id', '$1 == id', log]"
      })
  void aPlaceholderThatIsAnInterpretersDataIsAccepted(String yaml) {
    assertThat(read(yaml).text(Json.object("entity_id", "e7"))).contains("e7");
  }

  private String run(Json command) throws IOException {
    return run(command, Json.object("entity_id", NASTY));
  }

  private String run(Json command, Json root) throws IOException {
    try (CommandLine.Launch launch = read(command.toString()).prepare(root)) {
      Program program = new Program(folder, Map.of(), launch.arguments());
      assertThat(program.awaitExit()).as(program.output()).isZero();
      return program.output().stripTrailing();
    }
  }

  private static CommandLine read(String yaml) {
    return CommandLine.read(
        new ConfigFile("test", "command: " + yaml, Map.of()).root().entries().get("command"),
        Vocabulary.of(Envelope.FIELDS));
  }
}
