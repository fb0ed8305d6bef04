package dev.lull.support.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.springframework.util.FileSystemUtils;
import org.tukaani.xz.XZInputStream;

/** PostgreSQL's programs, unpacked from the jar. */
final class PostgresBinaries {

  /** This must match {@code postgres.version} in the POM. */
  static final String VERSION = "18.4";

  private final Path home;

  private PostgresBinaries(Path home) {
    this.home = home;
  }

  /** Unpacks into the database's own folder, where no cleaner of temporary files reaches. */
  static PostgresBinaries in(Path folder) throws IOException {
    String platform = platform();
    Path home = folder.resolve("postgres-" + VERSION + "-" + platform);
    if (!Files.exists(home)) {
      Path draft = folder.resolve("unpacking");
      FileSystemUtils.deleteRecursively(draft);
      unpack("/postgres-" + platform + ".txz", draft);
      Files.move(draft, home, StandardCopyOption.ATOMIC_MOVE);
    }
    return new PostgresBinaries(home.toRealPath());
  }

  /** Runs a program to its end, and throws its output if it fails. */
  void run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      // PostgreSQL refuses to run as root. In a new user namespace it runs as "nobody", and still
      // owns our files.
      command.addAll(List.of("unshare", "--user"));
    }
    command.add(home.resolve("bin").resolve(program).toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true);
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("PG") || name.startsWith("LC_"));
    builder.environment().put("LC_ALL", "C");
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(
          output.startsWith("unshare:")
              ? "as root it needs user namespaces, which are off here; run Lull as another user, or set database.url"
              : program + " failed: " + output);
    }
  }

  private static String platform() {
    String system =
        System.getProperty("os.name").startsWith("Mac") ? "darwin" : System.getProperty("os.name");
    String processor =
        System.getProperty("os.arch").replace("aarch64", "arm_64").replace("amd64", "x86_64");
    return (system + "-" + processor).toLowerCase(Locale.ROOT);
  }

  private static void unpack(String resource, Path target) throws IOException {
    InputStream archive = PostgresBinaries.class.getResourceAsStream(resource);
    if (archive == null) {
      throw new IOException(
          "this jar has no PostgreSQL for "
              + platform()
              + "; build it on this machine, or set database.url");
    }
    try (var tar = new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(archive)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path path = entry.resolveIn(target);
        Files.createDirectories(entry.isDirectory() ? path : requireNonNull(path.getParent()));
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
        } else if (entry.isFile()) {
          Files.copy(tar, path);
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        }
      }
    }
  }
}
