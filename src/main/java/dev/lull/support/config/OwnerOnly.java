package dev.lull.support.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Folders and generated secrets that only this user can read. */
public final class OwnerOnly {

  private OwnerOnly() {}

  /** A file that gets its name only when it is whole, so that a crash leaves no partial one. */
  public record PartialFile(Path temporary, Path file) implements AutoCloseable {

    public OutputStream open() throws IOException {
      return Files.newOutputStream(temporary);
    }

    /** Puts the file on disk under its name, in place of any former one. */
    public void publish() throws IOException {
      flush(temporary);
      Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
      flush(requireNonNull(temporary.getParent()));
    }

    /** Discards the file, unless it has been published. */
    @Override
    public void close() throws IOException {
      Files.deleteIfExists(temporary);
    }

    private static void flush(Path path) throws IOException {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(true);
      }
    }
  }

  public static void createFolder(Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
  }

  /** Starts to write a file, making its folder if there is none. */
  public static PartialFile beginWriting(Path file) throws IOException {
    Path folder = Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
    // A temporary file is created owner-only.
    Path temporary = Files.createTempFile(folder, "." + file.getFileName(), null);
    temporary.toFile().deleteOnExit();
    return new PartialFile(temporary, file);
  }

  /** Replaces a file, making its folder if there is none. */
  public static void write(Path file, String text) throws IOException {
    try (PartialFile partial = beginWriting(file)) {
      Files.writeString(partial.temporary, text);
      partial.publish();
    }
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
