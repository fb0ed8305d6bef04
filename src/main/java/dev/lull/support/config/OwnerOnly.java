package dev.lull.support.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Folders and generated secrets that only this user can read. */
public final class OwnerOnly {

  private OwnerOnly() {}

  public static void createFolder(Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
  }

  /** Replaces a file, making its folder if there is none. */
  public static void write(Path file, String text) throws IOException {
    Path folder = Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
    // A temporary file is created owner-only, and moving it means that a crash leaves no partial
    // file.
    Path draft = Files.createTempFile(folder, "secret", null);
    Files.writeString(draft, text, StandardOpenOption.SYNC);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Reads the secret in a file, first making one up if there is none. */
  public static String secret(Path file) throws IOException {
    if (!Files.exists(file)) {
      byte[] random = new byte[24];
      new SecureRandom().nextBytes(random);
      write(file, HexFormat.of().formatHex(random) + "\n");
    }
    String secret = Files.readString(file).strip();
    if (secret.isEmpty()) {
      throw new IOException(file + " is empty; delete it to have a new secret generated");
    }
    return secret;
  }
}
