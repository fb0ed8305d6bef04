package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.text.InvalidInputException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A token file, which may be replaced at any time. It is only ever read, so nodes and other
 * programs can share it.
 */
final class TokenFile {

  private final Path path;
  private final Optional<String> user;
  private final Service service;
  private final HttpClient http;
  private @Nullable JsonFile lastRead;
  private @Nullable Grant grant;

  TokenFile(Path path, Optional<String> user, Service service, HttpClient http) {
    this.path = path;
    this.user = user;
    this.service = service;
    this.http = http;
  }

  /** Returns the cached grant, with its access token, as long as the file is unchanged. */
  synchronized Grant read() {
    try {
      JsonFile file = JsonFile.read(path);
      if (grant == null || !file.equals(lastRead)) {
        grant = Grant.of(file, user, service, http);
        lastRead = file;
      }
      return grant;
    } catch (InvalidInputException e) {
      throw new FetchException(
          "the token file " + e.getMessage(),
          "check token_file, or write one with \"lull google auth\"; it is read again at the next poll");
    }
  }
}
