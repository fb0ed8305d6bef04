package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.cli.Main;
import dev.lull.app.cli.Terminal;
import dev.lull.support.config.ConfigFile;
import dev.lull.testing.Certificates;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

@Tag("slow")
class DeploymentTest {

  @TempDir Path folder;
  private final int port = Ports.free();

  @Test
  void httpsIsServedAndAReloadRenewsItsCertificate() throws Exception {
    Certificates authority = new Certificates(folder);
    SSLContext trusting = authority.issue("localhost");
    String yaml =
        """
        server: {port: %d, admin_token: test-admin-token, tls: {cert: '%s', key: '%s'}}
        database: {url: '%s'}
        sources: {s: {type: http}}
        """
            .formatted(
                port,
                authority.file("localhost.pem"),
                authority.file("localhost.key"),
                TestPostgres.newDatabase().postgresUrl());
    try (Lull lull = start(yaml)) {
      Certificate first = postEvent(trusting);

      Files.writeString(authority.file("localhost.key"), "half written");
      assertThat(command("reload")).contains("server.tls.key", "no private key");
      assertThat(postEvent(trusting)).isEqualTo(first);

      authority.issue("localhost");
      assertThat(command("reload")).contains("Reloaded: changed server.tls.");
      assertThat(postEvent(trusting)).isNotEqualTo(first);
      assertThat(command("status", "--url", "https://localhost:" + port))
          .contains("certification path");

      Files.writeString(folder.resolve("lull.yaml"), yaml.replaceFirst(", tls: \\{.*?}", ""));
      lull.reload();
      postEvent(trusting);
    }
  }

  @Test
  void theKubernetesManifestsConfigurationRunsAndAnswersItsProbes() throws IOException {
    List<JsonNode> objects = new ArrayList<>();
    for (String text : Files.readString(Path.of("config/kubernetes.yaml")).split("\n---\n", -1)) {
      objects.add(new YAMLMapper().readTree(text));
    }
    JsonNode container = objects.get(1).at("/spec/template/spec/containers/0");
    Files.writeString(folder.resolve("admin-token"), "admin-secret\n");
    Files.writeString(folder.resolve("token"), "sender-secret\n");
    Files.writeString(folder.resolve("database-url"), TestPostgres.newDatabase().postgresUrl());
    String yaml =
        objects
            .get(0)
            .at("/data/lull.yaml")
            .asString()
            .replace(container.at("/volumeMounts/1/mountPath").asString(), folder.toString())
            .replace("host: 0.0.0.0", "port: " + port);

    try (Lull lull = start(yaml)) {
      Client client = new Client(port);
      assertThat(container.findValues("httpGet"))
          .hasSize(3)
          .allSatisfy(
              probe ->
                  assertThat(client.get(probe.get("path").asString()).status()).isEqualTo(200));
      client.ingest("demo", Client.event("k", 1), "Authorization", "Bearer sender-secret");
    }
  }

  private Lull start(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("lull.yaml"), yaml);
    return Lull.start(() -> ConfigFile.read(file, Map.of()), early -> {});
  }

  /** Posts as the gateway's own page would, on a new connection, and gives the certificate. */
  private Certificate postEvent(SSLContext trusting) throws IOException, InterruptedException {
    String origin = "https://localhost:" + port;
    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .sslContext(trusting)
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(origin + "/ingest/s"))
                    .header("Origin", origin)
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            Client.event("k", "\"" + "x".repeat(300_000) + "\"")))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(202);
    return answer.sslSession().orElseThrow().getPeerCertificates()[0];
  }

  private String command(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--config", folder.resolve("lull.yaml").toString()));
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    Main.run(
        new Terminal(InputStream.nullInputStream(), out, out, Map.of()),
        all.toArray(String[]::new));
    return printed.toString();
  }
}
