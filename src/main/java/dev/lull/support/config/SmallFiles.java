package dev.lull.support.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the configuration and the files that it names. Each error starts with the path. */
final class SmallFiles {

  static final int MAX_BYTES = 4 << 20;
  static final String MAX_SIZE = "4MB";

  private SmallFiles() {}

  /** A path as people write it, where {@code ~} is the home folder. */
  static Path path(String written) {
    if (written.isBlank()) {
      throw new InvalidInputException("a path cannot be empty");
    }
    try {
      return written.startsWith("~/")
          ? Path.of(System.getProperty("user.home"), written.substring(2))
          : Path.of(written);
    } catch (InvalidPathException e) {
      throw new InvalidInputException("is not a path: " + e.getReason());
    }
  }

  static byte[] bytes(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new InvalidInputException(path + ": is larger than " + MAX_SIZE);
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new InvalidInputException(path + ": no such file");
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(path + ": this user may not read it");
    } catch (IOException e) {
      throw new InvalidInputException(path + ": cannot be read (" + e.getMessage() + ")");
    }
  }

  static String text(Path path) {
    byte[] bytes = bytes(path);
    try {
      return Text.decode(bytes, UTF_8);
    } catch (InvalidInputException e) {
      throw e.at(path.toString());
    }
  }
}
