package dev.lull.source.google;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.http.client.Origin;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A file of credentials. Its errors name the file, and quote nothing from it. */
record JsonFile(Path path, Json content) {

  private static final int MAX_BYTES = 1 << 20;

  static JsonFile read(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      return new JsonFile(path, JsonReader.parse(Text.decode(in.readNBytes(MAX_BYTES), UTF_8)));
    } catch (IOException e) {
      throw new InvalidInputException(
          path + (e instanceof NoSuchFileException ? " does not exist" : " cannot be read"));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(path + " is not JSON");
    }
  }

  /** Whether the file is Google Cloud's description of an OAuth client, which holds no token. */
  boolean isClient() {
    return client().content.isObject();
  }

  JsonFile client() {
    return new JsonFile(path, content.at("installed").or(content.at("web")));
  }

  String text(String name) {
    return content.at(name).asText();
  }

  String require(String name) {
    if (text(name).isEmpty()) {
      throw new InvalidInputException(path + " has no \"" + name + "\"");
    }
    return text(name);
  }

  URI tokenUri() {
    return url("token_uri", "https://oauth2.googleapis.com/token");
  }

  URI url(String name, String fallback) {
    try {
      return Origin.parse(text(name).isEmpty() ? fallback : text(name));
    } catch (InvalidInputException e) {
      throw e.at(path + ": " + name);
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
