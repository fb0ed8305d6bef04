package dev.lull.sink.email;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import dev.lull.testing.Certificates;
import jakarta.mail.Multipart;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.subethamail.smtp.RejectException;
import org.subethamail.smtp.auth.EasyAuthenticationHandlerFactory;
import org.subethamail.smtp.auth.LoginFailedException;
import org.subethamail.smtp.server.SMTPServer;

class EmailTransportTest {

  private static final String ADDRESSES = "from: lull@example.com, to: ops@example.com";
  private static final String LOGIN = "username: ann, password: 'pässword-1', ";

  @TempDir Path folder;
  private MailServer server = new MailServer();

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void withoutTemplatesTheEnvelopeIsLaidOutToBeRead() throws Exception {
    send(ADDRESSES, Json.object("room", "Küche", "tags", List.of("a", "b"), "note", "one\n.\ntwo"));

    MimeMessage message = server.awaitOne().message();
    assertThat(message.getSubject()).isEqualTo("door.opened front");
    assertThat(message.getHeader("Auto-Submitted")).containsExactly("auto-generated");
    assertThat(message.getContent().toString().replace("\r", ""))
        .startsWith("id: 7\nevent_id: e1\nevent_type: door.opened\n")
        .contains("data:\n  room: Küche\n  tags:\n    - a\n    - b\n  note: one\n    .\n    two\n");
  }

  @Test
  void anEventsTextAddsNoHeaderRecipientOrMarkup() throws Exception {
    String hostile = "x@evil.test, <y@evil.test> \"\r\nBcc: z@evil.test\r\n\r\n.\r\n<b>Ü";

    send(
        """
        from: '#{data.text} <lull@example.com>', to: ['Ops <ops@example.com>, dev@bücher.example', '#{data.mail}', '#{data.none}'],
        reply_to: '"#{data.text}" <#{data.user}@example.com>', subject: '#{data.text}', text: '#{data.text}', html: '<p>#{data.text}</p>'
        """,
        Json.object("text", hostile, "mail", "Ann <ann@example.com>", "user", "bob"));

    MailServer.Received received = server.awaitOne();
    MimeMessage message = received.message();
    Multipart parts = (Multipart) message.getContent();
    assertThat(received.sender()).isEqualTo("lull@example.com");
    assertThat(received.recipients())
        .containsExactly("ops@example.com", "dev@xn--bcher-kva.example", "ann@example.com");
    assertThat(message.getHeader("Bcc")).isNull();
    assertThat(message.getSubject()).isEqualTo(hostile.replaceAll("[\r\n]", " "));
    assertThat(message.getReplyTo())
        .extracting(address -> ((InternetAddress) address).getAddress())
        .containsExactly("bob@example.com");
    assertThat(parts.getBodyPart(0).getContent()).isEqualTo(hostile);
    assertThat(parts.getBodyPart(1).getContent().toString()).endsWith("&lt;b&gt;Ü</p>");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "#{data.v} | a@example.com, b@example.com",
        "#{data.v} | team: a@example.com, b@example.com;",
        "#{data.v} | a@example.com b@example.com",
        "#{data.v} | nobody",
        "#{data.v} | ann@straße.example",
        "#{data.v}@example.com | ann..lee",
        "ann@#{data.v} | -.example.com",
        "#{data.v} | ''",
        "#{data.v}@example.com | x <a@evil.test>",
        "Ann <#{data.v}> | a@example.com> NOTIFY=NEVER"
      })
  void anAddressFromAnEventIsExactlyOne(String template, String value) {
    assertThatThrownBy(
            () -> send("from: a@example.com, to: '" + template + "'", Json.object("v", value)))
        .hasMessageStartingWith("to: ");
  }

  @ParameterizedTest
  @CsvSource({
    "to dev, 550, HOPELESS, SMTP 550 for the recipient",
    "to dev, 450, REFUSED, SMTP 450 for the recipient",
    "to dev, 530, UNAVAILABLE, SMTP 530 for the recipient",
    "data, 554, HOPELESS, SMTP 554 for the message",
    "data, 451, REFUSED, SMTP 451 for the message",
    "data, 421, UNAVAILABLE, SMTP 421 for the message",
    "from, 553, UNAVAILABLE, SMTP 553 for the sender"
  })
  void aRefusalCountsAgainstWhatItIsAboutAndNobodyGetsTheMessage(
      String step, int code, Verdict verdict, String reason) throws Exception {
    server.script =
        at -> {
          if (at.startsWith(step)) {
            throw new RejectException(code, "not today");
          }
        };

    Attempt attempt =
        send("from: a@example.com, to: [ops@example.com, dev@example.com]", Json.EMPTY_OBJECT);

    assertThat(attempt.verdict()).isEqualTo(verdict);
    assertThat(attempt.reason()).isEqualTo(reason);
    assertThat(attempt.answer()).endsWith(code + " not today");
    assertThat(attempt.request().headers()).containsEntry("To", "ops@example.com, dev@example.com");
    assertThat(server.received).isEmpty();
  }

  @Test
  void theMessageIdIsTheSameOnEachAttemptAndDiffersBetweenSinks() throws Exception {
    List<String> steps = new ArrayList<>();
    server.script = steps::add;

    send(ADDRESSES, Json.EMPTY_OBJECT);
    send(ADDRESSES, Json.EMPTY_OBJECT);
    new EmailTransport("other", section(url("smtp") + ADDRESSES)).send(outgoing(Json.EMPTY_OBJECT));

    assertThat(steps.get(2))
        .matches("data <[\\w-]+@example.com>")
        .isEqualTo(steps.get(5))
        .isNotEqualTo(steps.get(8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"smtp", "smtps"})
  void itLogsInOverTlsToTheServerThatItTrustsAndToNoOther(String scheme) throws Exception {
    Certificates certificates = new Certificates(folder);
    String trusting = "ca_file: '" + certificates.file("ca.pem") + "', " + ADDRESSES;
    restart(withTls(scheme, certificates.issue("another.test")));
    assertThat(send(scheme, LOGIN + trusting).verdict()).isEqualTo(Verdict.UNAVAILABLE);

    restart(withTls(scheme, certificates.issue("127.0.0.1")));
    assertThat(send(scheme, LOGIN + ADDRESSES).reason())
        .startsWith("cannot connect: ")
        .contains("certification path");
    assertThat(send(scheme, LOGIN.replace("-1", "-2") + trusting).reason())
        .startsWith("cannot log in: 535");
    assertThat(send(scheme, trusting).verdict()).isEqualTo(Verdict.UNAVAILABLE);
    assertThat(server.received).isEmpty();

    assertThat(send(scheme, LOGIN + trusting)).isEqualTo(Attempt.DELIVERED);
    assertThat(server.awaitOne().overTls()).isTrue();
  }

  @Test
  void aLoginNeedsTlsExceptOnLoopback() throws Exception {
    restart(EmailTransportTest::withLogin);
    String trusting = "ca_file: '" + new Certificates(folder).file("ca.pem") + "', ";

    assertThat(send("smtp", trusting + LOGIN + ADDRESSES).reason())
        .contains("STARTTLS is required");
    assertThat(send("smtp", LOGIN + ADDRESSES)).isEqualTo(Attempt.DELIVERED);
    for (String host : List.of("mail.example.com", "127.0.0.1.example.com", "192.0.2.1")) {
      assertThat(new SmtpClient(section(LOGIN + "url: 'smtp://" + host + "'")).requiresTls())
          .isTrue();
    }
  }

  @Test
  void aServerThatOffersNoLoginIsTriedWithoutAndItsRefusalMakesNoDeadLetter() throws Exception {
    assertThat(send("smtp", LOGIN + ADDRESSES)).isEqualTo(Attempt.DELIVERED);

    server.script =
        step -> {
          if (step.startsWith("to")) {
            throw new RejectException(550, "relay denied");
          }
        };
    Attempt attempt = send("smtp", LOGIN + ADDRESSES);

    assertThat(attempt.verdict()).isEqualTo(Verdict.UNAVAILABLE);
    assertThat(attempt.reason()).contains("SMTP 550", "the server offers no login");
  }

  @Test
  void anEventsTextIsNotDecodedByTheReader() throws Exception {
    send(
        "from: '#{data.text} <a@example.com>', to: b@example.com, subject: '#{data.text}'",
        Json.object("text", "=?UTF-8?Q?a=0Ab?="));
    MimeMessage message = server.awaitOne().message();

    assertThat(message.getSubject()).endsWith("?UTF-8?Q?a=0Ab?=");
    assertThat(((InternetAddress) message.getFrom()[0]).getPersonal()).endsWith("?Q?a=0Ab?=");
  }

  @Test
  void aServerThatSaysNothingIsHungUpOnAtTheTimeout() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String settings =
          "url: 'smtp://127.0.0.1:" + silent.getLocalPort() + "', timeout: 500ms, " + ADDRESSES;
      EmailTransport transport = new EmailTransport("out", section(settings));
      send(ADDRESSES, Json.EMPTY_OBJECT);

      Attempt attempt = transport.send(outgoing(Json.EMPTY_OBJECT));

      assertThat(attempt.reason()).isEqualTo("no answer within 500ms");
      try (Socket client = silent.accept()) {
        assertThat(client.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "url: 'smtp://ann:pw@h', from: a@b, to: a@b | a login goes in username and password",
        "url: 'smtp://h:465', from: a@b, to: a@b | write smtps://",
        "url: 'smtp://h', username: ann, from: a@b, to: a@b | both username and password",
        "url: 'smtp://h', from: 'a@b, c@d', to: a@b | one sender",
        "url: 'smtp://h', from: Lull, to: a@b | is not an address",
        "url: 'smtp://h', from: a@b, to: 'a@b, #{data.mail}' | write a list"
      })
  void aMistakeInTheSettingsIsNamed(String settings, String message) {
    assertThatThrownBy(() -> new EmailTransport("out", section(settings)))
        .hasMessageContaining(message);
  }

  private static UnaryOperator<SMTPServer.Builder> withTls(String scheme, SSLContext context) {
    return builder ->
        scheme.equals("smtps")
            ? withLogin(builder).serverSocketFactory(context)
            : withLogin(builder).requireTLS().startTlsSocketFactory(context);
  }

  private static SMTPServer.Builder withLogin(SMTPServer.Builder builder) {
    return builder
        .requireAuth()
        .authenticationHandlerFactory(
            new EasyAuthenticationHandlerFactory(
                (name, password, context) -> {
                  if (!name.equals("ann") || !password.equals("pässword-1")) {
                    throw new LoginFailedException();
                  }
                }));
  }

  private void restart(UnaryOperator<SMTPServer.Builder> settings) {
    server.close();
    server = new MailServer(settings);
  }

  private Attempt send(String settings, Json data) throws InterruptedException {
    return new EmailTransport("out", section(url("smtp") + settings)).send(outgoing(data));
  }

  private Attempt send(String scheme, String settings) throws InterruptedException {
    return new EmailTransport("out", section(url(scheme) + settings))
        .send(outgoing(Json.EMPTY_OBJECT));
  }

  private String url(String scheme) {
    return "url: '" + scheme + "://127.0.0.1:" + server.port() + "', ";
  }

  private static Section section(String settings) {
    return new ConfigFile("test.yaml", "{" + settings + "}", Map.of()).root().section();
  }

  private static Outgoing outgoing(Json data) {
    Event event = new Event("e1", "door.opened", "front", null, data, Json.EMPTY_OBJECT);
    return new Outgoing(List.of(new Envelope(7, 1, "s", Instant.EPOCH, event)), true);
  }
}
