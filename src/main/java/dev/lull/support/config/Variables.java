package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Expands the {@code $} forms in a value. What a variable holds is never expanded again. */
final class Variables {

  private static final int MAX_NESTING = 10;

  private static final Pattern ESCAPABLE = Pattern.compile("\\$(?=[{A-Z])");
  private static final Pattern FORM =
      Pattern.compile(
          "\\$\\$(?=[{A-Z])|\\$\\{|(?<![\\p{L}\\p{N}])\\$(?<name>[A-Z][A-Z0-9_]*+)(?![a-z])");
  private static final Pattern BRACED =
      Pattern.compile("(?s)(?<name>[A-Za-z_]\\w*+)(?::-(?<fallback>.*))?|file:(?<path>.+)");
  private static final Pattern BRACED_NAME =
      Pattern.compile("\\$\\{([A-Za-z_]\\w*+)(?::-([^}]{0,10000}+))?}");

  private final Map<String, String> environment;
  private final @Nullable Path folder;
  private @Nullable DotEnv dotEnv;

  /** Without a folder, in which {@code .env} is looked for, no file is read. */
  Variables(Map<String, String> environment, @Nullable Path folder) {
    this.environment = environment;
    this.folder = folder;
  }

  /** The text that expands to this one. */
  static String escape(String text) {
    return ESCAPABLE.matcher(text).replaceAll("\\$\\$");
  }

  /** The reverse of {@link #escape}. */
  static String unescape(String text) {
    return new Variables(Map.of(), null).expand(text, (name, value) -> value);
  }

  /** Expands only {@code ${NAME}} and {@code ${NAME:-default}}, as commands and .env need. */
  static String expandBraced(String text, Function<String, @Nullable String> names) {
    StringBuilder out = new StringBuilder();
    Matcher found = BRACED_NAME.matcher(text);
    while (found.find()) {
      String value = names.apply(found.group(1));
      if (found.group(2) != null && (value == null || value.isEmpty())) {
        value = found.group(2);
      } else if (value == null) {
        throw unset(found.group(1), " (a shell's own variable goes without braces)");
      }
      found.appendReplacement(out, "");
      append(value, out);
    }
    return found.appendTail(out).toString();
  }

  /**
   * Puts in what {@code fill} makes of each variable's name and value. The name of a file's text is
   * "file:" and its path as written.
   */
  String expand(String text, BinaryOperator<String> fill) {
    return expand(text, fill, 0);
  }

  synchronized @Nullable String find(String name) {
    String value = environment.get(name);
    if (value != null || folder == null) {
      return value;
    }
    if (dotEnv == null) {
      dotEnv = DotEnv.read(folder.resolve(".env"), environment);
    }
    return dotEnv.find(name);
  }

  private String expand(String text, BinaryOperator<String> fill, int depth) {
    if (depth > MAX_NESTING) {
      throw new InvalidInputException("variables are nested more than " + MAX_NESTING + " deep");
    }
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (Matcher form = FORM.matcher(text); form.find(copied); ) {
      out.append(text, copied, form.start());
      copied = form.end();
      if (form.group("name") != null) {
        append(fill.apply(form.group("name"), require(form.group("name"))), out);
      } else if (form.group().equals("$$")) {
        out.append('$').append(text.charAt(copied++));
      } else {
        int end = closingBrace(text, copied);
        append(braced(text.substring(copied, end), fill, depth), out);
        copied = end + 1;
      }
    }
    return out.append(text, copied, text.length()).toString();
  }

  private String braced(String content, BinaryOperator<String> fill, int depth) {
    Matcher form = BRACED.matcher(content);
    if (!form.matches()) {
      throw misspelt();
    }
    if (form.group("path") != null) {
      String path = expand(form.group("path").strip(), (inner, part) -> part, depth + 1);
      return fill.apply(content, file(path));
    }
    String name = form.group("name");
    if (form.group("fallback") == null) {
      return fill.apply(name, require(name));
    }
    String value = find(name);
    return fill.apply(
        name,
        value == null || value.isEmpty() ? expand(form.group("fallback"), fill, depth + 1) : value);
  }

  private String require(String name) {
    String value = find(name);
    if (value == null) {
      throw unset(name, "; if the $ is part of the text, write $$");
    }
    return value;
  }

  private String file(String path) {
    if (folder == null) {
      throw new InvalidInputException("${file:...} works only in the gateway's own configuration");
    }
    return SmallFiles.text(folder.resolve(SmallFiles.path(path))).replaceFirst("\r?\n\\z", "");
  }

  private static int closingBrace(String text, int from) {
    int open = 1;
    for (int at = from; at < text.length(); at++) {
      if (text.startsWith("${", at)) {
        open++;
      } else if (text.charAt(at) == '}' && --open == 0) {
        return at;
      }
    }
    throw misspelt();
  }

  private static void append(String value, StringBuilder out) {
    if (out.append(value).length() > SmallFiles.MAX_BYTES) {
      throw new InvalidInputException("expands to more than " + SmallFiles.MAX_SIZE);
    }
  }

  private static InvalidInputException unset(String name, String advice) {
    // By custom variables are in capitals, and the fields of an event are not.
    String field =
        Character.isLowerCase(name.charAt(0))
            ? "; a template's placeholder is written #{" + name + "}"
            : "";
    return new InvalidInputException(
        "the environment variable " + name + " is not set" + advice + field);
  }

  // What was written is not repeated, since it may be part of a password.
  private static InvalidInputException misspelt() {
    return new InvalidInputException(
        "has a ${ that is not a variable; write ${NAME}, ${NAME:-default} or ${file:PATH}, #{...} for a template's placeholder, or $${ for the text itself");
  }
}
