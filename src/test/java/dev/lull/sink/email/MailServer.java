package dev.lull.sink.email;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Wait;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLSocket;
import org.subethamail.smtp.MessageContext;
import org.subethamail.smtp.MessageHandler;
import org.subethamail.smtp.RejectException;
import org.subethamail.smtp.server.SMTPServer;

/** SubEthaSMTP on loopback. A test's script sees each step, and may refuse it by throwing. */
final class MailServer implements AutoCloseable {

  record Received(String sender, List<String> recipients, MimeMessage message, boolean overTls) {}

  final List<Received> received = new CopyOnWriteArrayList<>();
  volatile Script script = step -> {};
  private final SMTPServer server;

  /** A step is "from ADDRESS", "to ADDRESS" or "data MESSAGE-ID". */
  interface Script {
    void at(String step) throws RejectException;
  }

  MailServer() {
    this(builder -> builder);
  }

  MailServer(UnaryOperator<SMTPServer.Builder> settings) {
    server =
        settings
            .apply(
                SMTPServer.port(0)
                    .bindAddress(InetAddress.getLoopbackAddress())
                    .hostName("mail.test"))
            .messageHandlerFactory(Handler::new)
            .build();
    server.start();
  }

  int port() {
    return server.getPortAllocated();
  }

  Received awaitOne() {
    Wait.until(() -> assertThat(received).hasSize(1));
    return received.get(0);
  }

  @Override
  public void close() {
    server.stop();
  }

  private final class Handler implements MessageHandler {
    private final MessageContext context;
    private final List<String> recipients = new ArrayList<>();
    private String sender;

    Handler(MessageContext context) {
      this.context = context;
    }

    @Override
    public void from(String address) throws RejectException {
      script.at("from " + address);
      sender = address;
    }

    @Override
    public void recipient(String address) throws RejectException {
      script.at("to " + address);
      recipients.add(address);
    }

    @Override
    public String data(InputStream data) throws RejectException, IOException {
      try {
        MimeMessage message =
            new MimeMessage(
                Session.getInstance(new Properties()),
                new ByteArrayInputStream(data.readAllBytes()));
        script.at("data " + message.getMessageID());
        boolean overTls =
            ((org.subethamail.smtp.server.Session) context).getSocket() instanceof SSLSocket;
        received.add(new Received(sender, recipients, message, overTls));
        return null;
      } catch (MessagingException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void done() {}
  }
}
