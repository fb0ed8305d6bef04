package dev.lull.support.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {

  private static final Map<String, String> ENVIRONMENT =
      Map.of("MY_TOKEN", "t0k", "EMPTY", "", "TRICKY", "$MY_TOKEN ${EMPTY}", "lower", "low");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          $MY_TOKEN => t0k
          Bearer $MY_TOKEN/x => Bearer t0k/x
          a${MY_TOKEN}b${lower} => at0kblow
          ${UNSET:-a:b} ${EMPTY:-c} ${MY_TOKEN:-$UNSET} => a:b c t0k
          ${UNSET:-${ALSO_UNSET:-$MY_TOKEN}} => t0k
          $TRICKY => $MY_TOKEN ${EMPTY}
          $$MY_TOKEN $${MY_TOKEN} a$$B => $MY_TOKEN ${MY_TOKEN} a$B
          US$MY_TOKEN 5$USD => US$MY_TOKEN 5$USD
          $root.id $schema $lower $Price $5 $$1 $ => $root.id $schema $lower $Price $5 $$1 $
          """)
  void expands(String written, String text) {
    assertThat(value(written).text()).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"${T:hunter2}", "${T-hunter2}", "${env:hunter2}", "${}", "${hunter2", "${{ x }}"})
  void anyOtherFormIsRefusedWithTheRightOnes(String written) {
    assertThatThrownBy(() -> value(written).text())
        .hasMessageContaining("write ${NAME}, ${NAME:-default} or ${file:PATH}")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anUnsetNameIsAnError() {
    assertThatThrownBy(() -> value("$UNSET").text())
        .hasMessageStartingWith("lull.yaml:1: the environment variable UNSET is not set");
  }

  @Test
  void aCommandKeepsTheShellsForms() {
    assertThat(value("echo $HOME $$ ${file:0:3} ${#x} ${MY_TOKEN} ${UNSET:-d}").shellText())
        .isEqualTo("echo $HOME $$ ${file:0:3} ${#x} t0k d");
  }

  @Test
  void keysAreExpandedToo() {
    assertThat(root("$MY_TOKEN: 1\n$ref: 2").json()).hasToString("{\"t0k\":1,\"$ref\":2}");
  }

  @Test
  void aFileIsItsTextWithoutTheFinalNewline() throws IOException {
    Files.writeString(folder.resolve("t0k"), "a\n$B \r\n");

    assertThat(value("${file:${MY_TOKEN}}!").text()).isEqualTo("a\n$B !");
    assertThatThrownBy(() -> value("${file:gone}").text()).hasMessageEndingWith("no such file");
  }

  @Test
  void textFromOutsideCanReadNoFile() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "hunter2");

    assertThatThrownBy(
            () -> new ConfigFile("rules", "${file:" + secret + "}", Map.of()).root().text())
        .hasMessageContaining("works only in the gateway's own configuration");
  }

  @Test
  void dotEnvSuppliesWhatTheEnvironmentLacks() throws IOException {
    Files.writeString(
        folder.resolve(".env"),
        """
        \ufeff# A=commented
        MY_TOKEN=loses
        export A = one two # why
        B='${A} #'
        C="${A}\\n\\"${MY_TOKEN}\\"
        more" # why
        D=pa$$#word=
        E=
        BROKEN: x
        OPEN="x
        """
            .replace("\n", "\r\n"));

    assertThat(value("$MY_TOKEN|$A|$B|$C|$D|$E").text())
        .isEqualTo("t0k|one two|${A} #|one two\n\"t0k\"\nmore|pa$$#word=|");
    assertThatThrownBy(() -> value("$BROKEN").text()).hasMessageContaining("NAME=value");
    assertThatThrownBy(() -> value("$OPEN").text()).hasMessageContaining("close any quote");
  }

  @Test
  void aDefinitionReadsTheSameWithNoVariables() {
    Setting rule = root("when: ${TRICKY} $$$$X");

    assertThat(
            new ConfigFile("rules", rule.definition().filled().toString(), Map.of()).root().json())
        .isEqualTo(rule.json());
  }

  @Test
  void aFingerprintFollowsTheExpandedValues() throws IOException {
    Files.writeString(folder.resolve("secret"), "t0k\n");
    Setting before = root("{a: '${file:secret}', b: [1]}");
    String fingerprint = before.fingerprint();
    Files.writeString(folder.resolve("secret"), "rotated\n");

    assertThat(before.fingerprint()).isEqualTo(fingerprint);
    assertThat(root("a: $MY_TOKEN # the same\nb:\n- 1").fingerprint()).isEqualTo(fingerprint);
    assertThat(root("{a: '${file:secret}', b: [1]}").fingerprint()).isNotEqualTo(fingerprint);
    assertThat(root("{a: t0k, b: ['1']}").fingerprint()).isNotEqualTo(fingerprint);
    assertThat(root("{a: 1, b: 2}").section().fingerprint())
        .isEqualTo(root("{b: 2, a: 1}").section().fingerprint());
  }

  @Test
  void aFingerprintCoversTheFilesThatWereRead() throws IOException {
    Path certificate = Files.writeString(folder.resolve("ca.pem"), "one");
    Setting first = value(certificate.toString());
    first.file();
    Files.writeString(certificate, "two");
    Setting second = value(certificate.toString());
    second.file();

    assertThat(second.fingerprint()).isNotEqualTo(first.fingerprint());
  }

  private Setting value(String written) {
    return root(Json.of(written).toString());
  }

  private Setting root(String yaml) {
    return new ConfigFile("lull.yaml", yaml, ENVIRONMENT, folder).root();
  }
}
