package dev.lull.support.http.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.ConfigFile;
import dev.lull.testing.Receiver;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OAuth2Test {

  private final Receiver login = new Receiver().behave(call -> grant(call, 3600));
  private final Receiver api = new Receiver();
  private final HttpClient client =
      HttpClient.read(
          new ConfigFile(
                  "test",
                  "oauth2: {token_url: '%s', client_id: lull, client_secret: 's+t', scope: [a, b]}"
                      .formatted(login.url()),
                  Map.of())
              .root()
              .section(),
          Duration.ofSeconds(30));

  @AfterEach
  void stop() {
    client.close();
    login.close();
    api.close();
  }

  @Test
  void requestsAtOnceShareOneToken() throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    threads.invokeAll(Collections.<Callable<Integer>>nCopies(8, this::call));
    threads.shutdown();

    assertThat(tokensSent()).hasSize(8).containsOnly("Bearer t1");
    Receiver.Call asked = login.calls().get(0);
    assertThat(asked.body()).isEqualTo("grant_type=client_credentials&scope=a+b");
    assertThat(asked.headers().getFirst("Authorization")).isEqualTo(Request.basic("lull:s%2Bt"));
  }

  @Test
  void aTokenThatHasExpiredIsNotSent() throws IOException {
    login.behave(call -> grant(call, 0));

    call();
    call();

    assertThat(tokensSent()).containsExactly("Bearer t1", "Bearer t2");
  }

  @Test
  void a401RenewsTheTokenOnce() throws IOException {
    api.behave(call -> api.calls().size() == 2 ? 200 : 401);

    assertThat(List.of(call(), call())).containsExactly(200, 401);
    assertThat(tokensSent()).containsExactly("Bearer t1", "Bearer t2", "Bearer t2", "Bearer t3");
  }

  @Test
  void aServerThatWantsTheSecretInTheFormGetsItThereFromThenOn() throws IOException {
    login.behave(
        call -> call.body().endsWith("client_id=lull&client_secret=s%2Bt") ? grant(call, 0) : 401);

    call();
    call();

    assertThat(tokensSent()).containsExactly("Bearer t2", "Bearer t3");
  }

  @Test
  void aRefusedLoginIsNotAboutTheRequestAndShowsNoSecret() {
    login.behave(
        call ->
            call.reply(
                401, "{\"error\":\"invalid_client\",\"error_description\":\"s+t is wrong\"}"));

    assertThatThrownBy(this::call)
        .isInstanceOfSatisfying(NoResponseException.class, e -> assertThat(e.wasSent()).isFalse())
        .hasMessageEndingWith("answered HTTP 401 invalid_client");
    assertThat(api.calls()).isEmpty();
  }

  @Test
  void aServerThatDoesNotUnescapeBasicGetsItUnescaped() throws IOException {
    String plain = Request.basic("lull:s+t");
    login.behave(
        call -> plain.equals(call.headers().getFirst("Authorization")) ? grant(call, 0) : 401);

    call();
    call();

    assertThat(tokensSent()).containsExactly("Bearer t3", "Bearer t4");
  }

  @Test
  void theErrorIsThatOfTheLoginWhichTheServerUnderstood() {
    login.behave(
        call ->
            call.body().contains("client_secret")
                ? call.reply(400, "{\"error\":\"invalid_scope\"}")
                : call.reply(401, "{\"error\":\"invalid_client\"}"));

    assertThatThrownBy(this::call).hasMessageEndingWith("answered HTTP 400 invalid_scope");
  }

  @Test
  void aTokenThatNeedsAProofIsNotSentAsBearer() {
    login.behave(call -> call.reply(200, "{\"access_token\":\"t\",\"token_type\":\"DPoP\"}"));

    assertThatThrownBy(this::call).hasMessageContaining("gave a DPoP token");
    assertThat(api.calls()).isEmpty();
  }

  private int grant(Receiver.Call call, int seconds) throws IOException {
    return call.reply(
        200,
        "{\"access_token\":\"t%d\",\"expires_in\":%d}".formatted(login.calls().size(), seconds));
  }

  private int call() throws NoResponseException {
    return client.send(Request.get(URI.create(api.url())), 0).status();
  }

  private List<String> tokensSent() {
    return api.calls().stream().map(call -> call.headers().getFirst("Authorization")).toList();
  }
}
