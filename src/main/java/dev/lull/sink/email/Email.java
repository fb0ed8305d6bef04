package dev.lull.sink.email;

import static java.util.stream.Collectors.joining;

import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeBodyPart;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeMultipart;
import java.time.Instant;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One message. It has {@code text}, {@code html} or both. */
record Email(
    String id,
    Instant date,
    InternetAddress from,
    List<InternetAddress> to,
    List<InternetAddress> replyTo,
    String subject,
    @Nullable String text,
    @Nullable String html) {

  private static final String CHARSET = "UTF-8";

  MimeMessage toMime(Session session) throws MessagingException {
    MimeMessage message =
        new MimeMessage(session) {
          @Override
          protected void updateMessageID() throws MessagingException {
            setHeader("Message-ID", id);
          }
        };
    message.setSentDate(Date.from(date));
    message.setFrom(from);
    message.setRecipients(Message.RecipientType.TO, to.toArray(InternetAddress[]::new));
    message.setReplyTo(replyTo.toArray(InternetAddress[]::new));
    message.setSubject(subject, CHARSET);
    // RFC 3834: this tells vacation responders not to answer.
    message.setHeader("Auto-Submitted", "auto-generated");
    if (text != null && html != null) {
      // RFC 2046: of the alternatives, the one to prefer comes last.
      message.setContent(new MimeMultipart("alternative", part(text, "plain"), part(html, "html")));
    } else {
      message.setText(html == null ? text : html, CHARSET, html == null ? "plain" : "html");
    }
    message.saveChanges();
    return message;
  }

  /** The headers as a mail program shows them, without their encoding. */
  Map<String, String> readableHeaders() {
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("From", from.toUnicodeString());
    headers.put("To", readable(to));
    if (!replyTo.isEmpty()) {
      headers.put("Reply-To", readable(replyTo));
    }
    headers.put("Subject", subject);
    headers.put("Message-ID", id);
    return headers;
  }

  String readableBody() {
    return Stream.of(text, html).filter(Objects::nonNull).collect(joining("\n\n"));
  }

  private static MimeBodyPart part(String content, String subtype) throws MessagingException {
    MimeBodyPart part = new MimeBodyPart();
    part.setText(content, CHARSET, subtype);
    return part;
  }

  private static String readable(List<InternetAddress> addresses) {
    return addresses.stream().map(InternetAddress::toUnicodeString).collect(joining(", "));
  }
}
