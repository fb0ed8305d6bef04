package dev.lull.sink.email;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.text.Text;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;

/** Says whom an SMTP failure counts against: the message, or the server and Lull's settings. */
final class SmtpFailures {

  private static final int ANSWER_CHARS = 2000;

  /** RFC 5321: the service is closing, which may be the reply to any command. */
  private static final int CLOSING = 421;

  /** RFC 3207 and 4954: TLS or a login is required, which may be the reply to any command too. */
  private static final int LOGIN_REQUIRED = 530;

  private enum About {
    SENDER,
    RECIPIENT,
    MESSAGE
  }

  private record Reply(About about, int code, String text) {}

  private SmtpFailures() {}

  /** The connection, the greeting, TLS or the login failed, which says nothing of the message. */
  static Attempt ofConnecting(MessagingException failure) {
    String what =
        failure instanceof AuthenticationFailedException ? "cannot log in: " : "cannot connect: ";
    return Attempt.of(Verdict.UNAVAILABLE, what + cause(failure));
  }

  /** If several recipients were refused, a permanent refusal decides. */
  static Attempt ofSending(MessagingException failure, boolean senderIsFromEvent) {
    return replies(failure).stream()
        .filter(reply -> reply.code >= 400)
        .max(Comparator.comparingInt(Reply::code))
        .map(
            reply ->
                Attempt.of(
                        verdict(reply, senderIsFromEvent),
                        "SMTP " + reply.code + " for the " + Text.word(reply.about))
                    .answered(reply.code, Text.brief(reply.text, ANSWER_CHARS)))
        .orElseGet(() -> Attempt.of(Verdict.FAILED, "no valid reply").withAnswer(cause(failure)));
  }

  /** A server that got no login may refuse every message, so its refusal makes no dead letter. */
  static Attempt withoutLogin(Attempt failed) {
    String advice =
        "; the server offers no login, so use its port for submission, or remove username and password";
    return failed.verdict() == Verdict.HOPELESS
        ? Attempt.of(Verdict.UNAVAILABLE, failed.reason() + advice).withAnswer(failed.answer())
        : failed;
  }

  private static Verdict verdict(Reply reply, boolean senderIsFromEvent) {
    boolean isAboutSettings = reply.about == About.SENDER && !senderIsFromEvent;
    if (reply.code == CLOSING || reply.code == LOGIN_REQUIRED || isAboutSettings) {
      return Verdict.UNAVAILABLE;
    }
    return reply.code >= 500 ? Verdict.HOPELESS : Verdict.REFUSED;
  }

  /** The library chains an exception for each refusal behind the one that it throws. */
  private static List<Reply> replies(MessagingException failure) {
    List<Reply> replies = new ArrayList<>();
    for (Throwable each = failure; each != null; each = each.getCause()) {
      if (each instanceof SMTPAddressFailedException refused) {
        String text = refused.getAddress().getAddress() + ": " + refused.getMessage();
        replies.add(new Reply(About.RECIPIENT, refused.getReturnCode(), text));
      } else if (each instanceof SMTPSendFailedException refused) {
        About about = refused.getCommand().startsWith("MAIL") ? About.SENDER : About.MESSAGE;
        replies.add(
            new Reply(about, refused.getReturnCode(), String.valueOf(refused.getMessage())));
      }
    }
    return replies;
  }

  private static String cause(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root instanceof UnknownHostException ? "unknown host" : root.getMessage();
    return Text.brief(message == null ? root.getClass().getSimpleName() : message, 300);
  }
}
