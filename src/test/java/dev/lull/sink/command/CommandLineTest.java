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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {

  private static final String NASTY =
      "a  b'; touch marker; '\"$(touch marker)`touch marker` $HOME * \\n\\\né😀\nEOF\n-";

  /** Leaves a file behind if bash evaluates it as arithmetic, or as the name of a variable. */
  private static final String MARKING = "PWD[$(touch marker)0]";

  private static final List<String> SHELLS = List.of("dash", "bash");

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
        "printf %s ${unset:-#root.entity_id}",
        "printf %s \"$(case a in a) printf %s #root.entity_id;; esac)\"",
        "cat <<EOF\n${unset:-#root.entity_id}\nEOF",
        "# it's a comment\nx=#root.entity_id; (printf %s \"$x\") 2>&1",
        "case a in a) printf %s #root.entity_id;; esac",
        "cat <<EOF\n#root.entity_id\nEOF",
        "sh -c 'printf %s \"$1\"' sh #root.entity_id"
      })
  void aPlaceholderIsLiteralUnderAnyQuoting(String script) throws IOException {
    for (String shell : SHELLS) {
      assertThat(run(shell, Json.of(script), Json.object("entity_id", NASTY))).isEqualTo(NASTY);
    }
    assertThat(folder.resolve("marker")).doesNotExist();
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

  /** Each script is first run with a plain variable, to show that bash does run the value there. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(( 3 < #root.entity_id ))",
        "v=abc; echo ${v:0:#root.entity_id}",
        "echo $[ #root.entity_id ]",
        "echo $(( (1 + (2)) + #root.entity_id ))",
        "for (( i = #root.entity_id; i < 0; i++ )); do :; done",
        "echo ${PWD[#root.entity_id]}",
        "a[1 + #root.entity_id]=x",
        "a=(x [#root.entity_id]=y)",
        "[[ a && 3 -gt #root.entity_id ]]",
        "[ -v #root.entity_id ]",
        "printf -v #root.entity_id x",
        "echo | read #root.entity_id",
        "declare -i n=#root.entity_id",
        "declare -i n; n=#root.entity_id",
        "OPTIND=#root.entity_id",
        "n=#root.entity_id; echo $((n + 1))",
        "n=#root.entity_id; m=\"$n\"; echo ${!m}",
        "n=$(echo #root.entity_id); let n++",
        "export n=#root.entity_id; [[ $n -gt 1 ]]",
        "for n in #root.entity_id; do echo $(($n)); done",
        "echo #root.entity_id | while read -r n; do (( n )); done",
        "f() { echo $(($1)); }; f #root.entity_id",
        "set -- #root.entity_id; eval \"echo $1\"",
        ": ${n:=#root.entity_id}; (( n ))",
        "run=let; $run #root.entity_id",
        "builtin let #root.entity_id",
        "echo \"$(case a in a) let #root.entity_id;; esac)\"",
        "cat <<E\n$[#root.entity_id]\nE"
      })
  void aPositionWhereBashRunsTheValueIsRefused(String script) {
    String plain = script.replace("#root.entity_id", "\"$value\"");
    List<String> bash = List.of(Program.require("bash"), "--posix", "-c", plain);
    new Program(folder, Map.of("value", MARKING), bash).awaitExit();
    assertThat(folder.resolve("marker")).exists();

    aPlaceholderThatWouldBeCodeIsRefused(Json.of(script).toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[ #root.entity_id -gt 3 ] || [ -n #root.entity_id -a #root.entity_id = x ] || true",
        "n=#root.entity_id; i=$((1 + 2)); [ \"$n\" = $i ] || echo \"${n%.txt}\" ${#n}",
        "TITLE=#root.entity_id \"$PWD/../$(echo x)/tool\" #root.entity_id || true",
        "export n=#root.entity_id; f() { local m=\"$1\"; echo \"$m\"; }; f \"$n\"",
        "case #root.entity_id in a | b) echo a;; *) echo #root.entity_id >> log 2>&1;; esac",
        "for n in #root.entity_id; do printf 'Got %d' \"$n\"; cd #root.entity_id; done; true",
        "trap 'echo $?' EXIT; sleep $((0 * 5)); echo #root.entity_id | cat > \"out-#root.id\""
      })
  void anOrdinaryScriptIsAcceptedAndRunsNoValue(String script) throws IOException {
    for (String shell : SHELLS) {
      run(shell, Json.of(script), Json.object("entity_id", MARKING));
    }
    assertThat(folder.resolve("marker")).doesNotExist();
  }

  private String run(Json command) throws IOException {
    return run(command, Json.object("entity_id", NASTY));
  }

  private String run(Json command, Json root) throws IOException {
    return run("sh", command, root);
  }

  /** Runs the command as on a system whose /bin/sh is this shell. */
  private String run(String shell, Json command, Json root) throws IOException {
    Path sh = Files.createTempDirectory(folder, shell).resolve("sh");
    Files.createSymbolicLink(sh, Path.of(Program.require(shell)));
    try (CommandLine.Launch launch = read(command.toString()).prepare(root)) {
      Program program =
          new Program(
              folder,
              Map.of(),
              launch.arguments().stream()
                  .map(word -> word.equals("/bin/sh") ? sh.toString() : word)
                  .toList());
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
