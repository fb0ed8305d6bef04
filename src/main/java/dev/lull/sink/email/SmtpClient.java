package dev.lull.sink.email;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.client.Tls;
import dev.lull.support.text.Times;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.angus.mail.smtp.SMTPTransport;
import org.jspecify.annotations.Nullable;

/** Submits messages to one SMTP server. */
final class SmtpClient {

  private static final Key<SmtpUrl> URL =
      Key.of(
              "url",
              Kind.TEXT.map(SmtpUrl::parse),
              "The server, as smtp://host:port, or as smtps://host:port for TLS from the start.")
          .required();
  private static final Key<String> USERNAME =
      Key.of("username", Kind.TEXT, "The name to log in with.");
  private static final Key<String> PASSWORD = Key.of("password", Kind.SECRET, "Its password.");
  private static final Key<Duration> TIMEOUT =
      Key.of("timeout", Kind.POSITIVE_DURATION, "How long sending one message may take.")
          .orElse("1m");

  static final Keys KEYS = Keys.of(URL, USERNAME, PASSWORD, TIMEOUT).and(Tls.KEYS);

  private final SmtpUrl url;
  private final @Nullable String username;
  private final @Nullable String password;
  private final Tls tls;
  private final Duration timeout;

  /** An exchange has a thread of its own, so that the deadline also covers a slow name look-up. */
  private final ExecutorService exchanges = Executors.newCachedThreadPool(Threads.named("smtp"));

  private @Nullable Session session;

  SmtpClient(Section section) {
    this.url = section.require(URL);
    this.username = section.find(USERNAME).orElse(null);
    this.password = section.find(PASSWORD).orElse(null);
    if ((username == null) != (password == null)) {
      throw section.error("a login needs both username and password");
    }
    this.tls = Tls.read(section);
    this.timeout = section.require(TIMEOUT);
  }

  String address() {
    return url.toString();
  }

  /** Whether nothing may be sent to a server that offers no TLS. */
  boolean requiresTls() {
    return !tls.equals(Tls.SYSTEM) || (username != null && !url.isLoopback());
  }

  Attempt send(Email email, boolean senderIsFromEvent) throws InterruptedException {
    AtomicBoolean connected = new AtomicBoolean();
    Future<Attempt> exchange =
        exchanges.submit(() -> exchange(email, senderIsFromEvent, connected));
    try {
      return exchange.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      Verdict verdict = connected.get() ? Verdict.FAILED : Verdict.UNAVAILABLE;
      return Attempt.of(verdict, "no answer within " + Times.format(timeout));
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } finally {
      // The socket is a channel's, so the interrupt closes it.
      exchange.cancel(true);
    }
  }

  private Attempt exchange(Email email, boolean senderIsFromEvent, AtomicBoolean connected)
      throws MessagingException {
    MimeMessage message = email.toMime(session());
    SMTPTransport server = new SMTPTransport(session(), null);
    try {
      server.connect(url.host(), url.port(), username, password);
      connected.set(true);
      server.sendMessage(message, message.getAllRecipients());
      return Attempt.DELIVERED;
    } catch (MessagingException e) {
      if (!connected.get()) {
        return SmtpFailures.ofConnecting(e);
      }
      Attempt failed = SmtpFailures.ofSending(e, senderIsFromEvent);
      return skippedLogin(server) ? SmtpFailures.withoutLogin(failed) : failed;
    } finally {
      try {
        server.close();
      } catch (MessagingException e) {
        // The server has already taken or refused the message, so a failed QUIT changes nothing.
      }
    }
  }

  /** The library goes on without the login if the server offers none, as a local relay may not. */
  private boolean skippedLogin(SMTPTransport server) {
    return username != null
        && !server.supportsExtension("AUTH")
        && !server.supportsExtension("AUTH=LOGIN");
  }

  private synchronized Session session() {
    if (session == null) {
      Properties settings = new Properties();
      settings.put("mail.smtp.ssl.enable", url.implicitTls());
      settings.put("mail.smtp.starttls.enable", true);
      settings.put("mail.smtp.starttls.required", requiresTls());
      settings.put("mail.smtp.ssl.socketFactory", tls.context().getSocketFactory());
      settings.put("mail.smtp.ssl.checkserveridentity", true);
      // By default, a certificate that ca_file refuses is tried again with the system's
      // authorities.
      settings.put("mail.smtp.socketFactory.fallback", false);
      settings.put("mail.smtp.usesocketchannels", true);
      settings.put("mail.smtp.quitwait", false);
      session = Session.getInstance(settings);
    }
    return session;
  }
}
