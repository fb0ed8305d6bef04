package dev.lull.sink.email;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.net.IDN;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code from}, {@code to} or {@code reply_to}. Fixed text may list several addresses.
 * An entry with placeholders gives at most one, whatever the event holds. For that reason, its name
 * and its address are filled in separately, and are never parsed together.
 */
interface AddressTemplate {

  Pattern NAME_AND_ADDRESS = Pattern.compile("(?s)\\s*\"?(.*?)\"?\\s*<([^<>]*)>\\s*");

  /** RFC 5321's usual form of a mailbox, with no quoted part, comment or source route. */
  Pattern MAILBOX =
      Pattern.compile(
          "(?=[^@]{1,64}@.{1,253}$)ATOM(\\.ATOM)*@LABEL(\\.LABEL)*"
              .replace("ATOM", "[\\w!#$%&'*+/=?^`{|}~-]++")
              .replace("LABEL", "(?!-)[A-Za-z0-9-]++(?<!-)"));

  /**
   * Java's IDN follows IDNA2003, which turns a name with one of these into another owner's, as
   * straße.de into strasse.de. RFC 6531 requires IDNA2008, which keeps them.
   */
  Pattern CHANGED_BY_IDN = Pattern.compile("[\u00df\u1e9e\u03c2\\u200c\\u200d]");

  int LONGEST_NAME = 200;

  List<InternetAddress> fill(Scope scope);

  static AddressTemplate read(Setting setting) {
    return setting.as(AddressTemplate::read);
  }

  private static AddressTemplate read(String written) {
    Template whole = template(written);
    if (whole.isConstant()) {
      List<InternetAddress> fixed = parse(written);
      if (fixed.isEmpty()) {
        throw new InvalidInputException("expected an address, such as ops@example.com");
      }
      return scope -> fixed;
    }
    if (whole.isAlone()) {
      return scope -> atMostOne(parse(whole.text(scope, Escape.HEADER)));
    }
    Matcher parts = NAME_AND_ADDRESS.matcher(written);
    Template name = template(parts.matches() ? parts.group(1) : "");
    Template mailbox = parts.matches() ? template(parts.group(2)) : whole;
    if (String.join("", mailbox.literals()).contains(",")
        || String.join("", name.literals()).contains("@")) {
      throw new InvalidInputException("write a list, with one address in each entry");
    }
    return scope -> {
      String filled = mailbox.text(scope).strip();
      return filled.isEmpty() ? List.of() : List.of(address(filled, name.text(scope)));
    };
  }

  private static Template template(String text) {
    return new Template(text, Vocabulary.of(Envelope.FIELDS));
  }

  private static List<InternetAddress> parse(String text) {
    try {
      return Stream.of(InternetAddress.parseHeader(text, true))
          .map(parsed -> address(parsed.getAddress(), parsed.getPersonal()))
          .toList();
    } catch (AddressException e) {
      throw notAnAddress(text);
    }
  }

  private static List<InternetAddress> atMostOne(List<InternetAddress> addresses) {
    if (addresses.size() > 1) {
      throw new InvalidInputException("a placeholder may give one address, and this gives several");
    }
    return addresses;
  }

  private static InternetAddress address(String mailbox, @Nullable String name) {
    int at = mailbox.lastIndexOf('@') + 1;
    if (CHANGED_BY_IDN.matcher(mailbox).find(at)) {
      throw new InvalidInputException(
          "write the domain of \"" + Text.brief(mailbox, 100) + "\" in its xn-- form");
    }
    try {
      String ascii = mailbox.substring(0, at) + IDN.toASCII(mailbox.substring(at));
      if (!MAILBOX.matcher(ascii).matches()) {
        throw notAnAddress(mailbox);
      }
      String shown = name == null || name.isBlank() ? null : EmailTemplate.line(name, LONGEST_NAME);
      return new InternetAddress(ascii, shown, "UTF-8");
    } catch (IllegalArgumentException | UnsupportedEncodingException e) {
      throw notAnAddress(mailbox);
    }
  }

  private static InvalidInputException notAnAddress(String text) {
    return new InvalidInputException(
        "\"" + Text.brief(text, 100) + "\" is not an address such as ops@example.com");
  }
}
