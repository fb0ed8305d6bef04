package dev.lull.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** A request, and the means to answer it from any thread. */
public record Exchange(Request request, Response response, Callback done) implements RequestHead {

  @Override
  public String method() {
    return request.getMethod();
  }

  public String path() {
    return Request.getPathInContext(request);
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeaders().get(name);
  }

  @Override
  public List<String> headerValues(String name) {
    return request.getHeaders().getValuesList(name);
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    request
        .getHeaders()
        .forEach(field -> headers.putIfAbsent(field.getLowerCaseName(), field.getValue()));
    return headers;
  }

  @Override
  public String rawPath() {
    return request.getHttpURI().getPath();
  }

  @Override
  public @Nullable String rawQuery() {
    return request.getHttpURI().getQuery();
  }

  @Override
  public boolean isFromThisMachine() {
    return request.getConnectionMetaData().getRemoteSocketAddress()
            instanceof InetSocketAddress peer
        && peer.getAddress().isLoopbackAddress();
  }

  public void requireMethod(String... allowed) {
    if (!Arrays.asList(allowed).contains(method())) {
      response.getHeaders().put(HttpHeader.ALLOW, String.join(", ", allowed));
      throw new Problem(405, "use " + allowed[0] + " here, not " + method());
    }
  }

  /** Turns off the idle timeout for a slow answer. A client that stops reading still times out. */
  public void allowSilence() {
    request.addIdleTimeoutListener(timeout -> false);
  }

  public void reply(Reply reply) {
    response.setStatus(reply.status());
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, reply.contentType());
    reply.headers().forEach(response.getHeaders()::add);
    response.write(true, ByteBuffer.wrap(reply.body().getBytes(UTF_8)), done);
  }

  /** Answers once the reply is ready, or with the problem that it failed with. */
  @SuppressWarnings("FutureReturnValueIgnored") // The last stage has dealt with every outcome.
  public void reply(CompletableFuture<Reply> later) {
    later
        .exceptionally(failure -> Problem.of(failure).toReply())
        .thenAccept(this::reply)
        .whenComplete(
            (sent, failure) -> {
              if (failure != null) {
                done.failed(failure);
              }
            });
  }

  public void fail(Throwable failure) {
    reply(Problem.of(failure).toReply());
  }

  /** Runs work that answers this request. If the work throws, this answers with the problem. */
  public void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | VirtualMachineError failure) {
      fail(failure);
    }
  }
}
