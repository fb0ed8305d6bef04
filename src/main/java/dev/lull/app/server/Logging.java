package dev.lull.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.PatternLayout;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.lull.support.text.Secrets;
import java.util.List;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Logs Lull's own lines and libraries' errors. This is code, since parsing XML would slow the
 * start.
 */
public final class Logging extends ContextAwareBase implements Configurator {

  /** These loggers repeat what Lull reports itself, or quote URLs, which may hold secrets. */
  private static final List<String> SILENT =
      List.of(
          "org.eclipse.jetty",
          "org.postgresql",
          "com.hivemq.client",
          "org.apache.kafka",
          "com.zaxxer.hikari",
          "org.springframework.boot.SpringApplication",
          "org.springframework.transaction");

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    PatternLayout layout =
        new PatternLayout() {
          @Override
          public String doLayout(ILoggingEvent event) {
            return Secrets.mask(super.doLayout(event));
          }
        };
    layout.setContext(context);
    layout.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %msg%n");
    layout.start();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setContext(context);
    encoder.setLayout(layout);
    encoder.setCharset(UTF_8);
    encoder.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(context);
    console.setEncoder(encoder);
    console.start();
    context.getLogger("ROOT").addAppender(console);
    context.getLogger("ROOT").setLevel(Level.ERROR);
    context.getLogger("dev.lull").setLevel(Level.INFO);
    SILENT.forEach(name -> context.getLogger(name).setLevel(Level.OFF));
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }
}
