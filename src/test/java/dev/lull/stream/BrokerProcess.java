package dev.lull.stream;

import dev.lull.testing.Broker;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.TestKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A broker in a process of its own, which can be killed and which shares no heap with a test. */
final class BrokerProcess implements AutoCloseable {

  /** The property lets the broker be of another release of Kafka than the clients. */
  private static final String CLASS_PATH = System.getProperty("broker.classpath", Jvm.CLASS_PATH);

  private final Path folder;
  private final List<String> command;
  private final TestKafka clients;
  private Program program;

  BrokerProcess(Path folder) {
    int port = Ports.free();
    this.folder = folder;
    this.command =
        Jvm.command(
            CLASS_PATH,
            Broker.class,
            "-Xmx1g",
            folder.resolve("broker"),
            port,
            Ports.free(),
            Ports.free());
    this.program = new Program(folder, Map.of(), command);
    this.clients = new TestKafka("127.0.0.1:" + port);
  }

  TestKafka clients() {
    return clients;
  }

  void killAndRestart() {
    program.kill();
    program = new Program(folder, Map.of(), command);
  }

  @Override
  public void close() {
    clients.close();
    program.kill();
  }
}
