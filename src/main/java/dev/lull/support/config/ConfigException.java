package dev.lull.support.config;

/** A fault in the configuration. The message starts with the file and line. */
public final class ConfigException extends RuntimeException {

  ConfigException(String message) {
    super(message, null, false, false);
  }
}
