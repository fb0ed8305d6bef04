package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.text.InvalidInputException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;

/** A command's streams and environment. Text is UTF-8, whatever the locale says. */
public record Terminal(
    InputStream in, PrintWriter out, PrintWriter err, Map<String, String> environment) {

  static Terminal ofProcess() {
    return new Terminal(
        System.in,
        new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8),
        new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        System.getenv());
  }

  /** Opens a file, or standard input for "-". */
  InputStream open(String file) {
    try {
      return file.equals("-") ? in : Files.newInputStream(Path.of(file));
    } catch (IOException e) {
      throw new InvalidInputException(
          file + (e instanceof NoSuchFileException ? ": no such file" : ": cannot be read"));
    }
  }

  /** Reads a whole file, and refuses one that is larger than the limit. */
  byte[] read(String file, int limit) {
    try (InputStream opened = open(file)) {
      byte[] bytes = opened.readNBytes(limit + 1);
      if (bytes.length > limit) {
        throw new InvalidInputException(file + ": it is larger than " + limit + " bytes");
      }
      return bytes;
    } catch (IOException e) {
      throw new InvalidInputException(file + ": cannot be read");
    }
  }

  /** Whether this stream, "stdin", "stdout" or "stderr", is a terminal. */
  static boolean isWatched(String stream) {
    try {
      return Path.of("/dev", stream).toRealPath().toString().matches("/dev/(pts/|tty).*");
    } catch (IOException noSuchDevice) {
      return false;
    }
  }
}
