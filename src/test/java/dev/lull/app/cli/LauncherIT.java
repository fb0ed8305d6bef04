package dev.lull.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {

  private static final Path JAR = Path.of("target", "lull.jar").toAbsolutePath();
  private static final Path JDK = Path.of(System.getProperty("java.home"));

  @TempDir Path folder;
  private Path home;

  @BeforeEach
  void linkTheLauncher() throws IOException {
    home = folder.resolve("my lull");
    Path launcher = Files.createDirectories(home.resolve("bin")).resolve("lull");
    Files.copy(Path.of("bin", "lull"), launcher, StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(folder.resolve("lull"), launcher);
  }

  @Test
  void theArchiveRunsOnItsOwnJavaInTheCallersFolder() throws IOException {
    Files.createSymbolicLink(home.resolve("runtime"), JDK);
    Files.createSymbolicLink(home.resolve("lull.jar"), JAR);
    Files.writeString(folder.resolve("my rules.yaml"), "sources: {app: {type: http}}");
    Map<String, String> environment =
        Map.of("JAVA_HOME", "/nowhere", "LULL_JAVA_OPTS", "-Xmx96m -XshowSettings:vm");

    assertThat(lull(environment, "--config", "my rules.yaml", "check"))
        .contains("96.00M", "my rules.yaml is valid");
  }

  @Test
  void aCheckoutIsBuiltOnlyWhenItsSourceHasChanged() throws IOException {
    Files.createDirectories(home.resolve("db"));
    Files.createFile(home.resolve("pom.xml"));
    Path source = Files.createFile(Files.createDirectories(home.resolve("src/main")).resolve("A"));
    Files.createSymbolicLink(
        Files.createDirectory(home.resolve("target")).resolve("lull.jar"), JAR);
    Path maven = Files.writeString(folder.resolve("mvn"), "#!/bin/sh\necho Maven ran\n");
    Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    Map<String, String> environment =
        Map.of("JAVA_HOME", JDK.toString(), "PATH", folder + ":" + System.getenv("PATH"));

    assertThat(lull(environment, "--version")).contains("Maven ran", "Lull ");
    assertThat(lull(environment, "completion")).doesNotContain("Maven ran").contains("--timeline");
    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
    assertThat(lull(environment, "--version")).contains("Maven ran");
  }

  private String lull(Map<String, String> environment, String... arguments) {
    List<String> command = Stream.concat(Stream.of("./lull"), Stream.of(arguments)).toList();
    Program program = new Program(folder, environment, command);
    assertThat(program.awaitExit()).as(program::output).isZero();
    return program.output();
  }
}
