package dev.lull.support.http.client;

import java.net.URI;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/** The way to a server, which may lead through a proxy, and how requests are addressed on it. */
record ConnectionRoute(Origin target, @Nullable URI proxy) {

  /** Where the socket leads. */
  Origin firstHop() {
    return proxy == null ? target : Origin.of(proxy);
  }

  /** Whether the proxy only carries encrypted bytes. */
  boolean isTunnelled() {
    return proxy != null && target.isSecure();
  }

  /** Whether the proxy reads each request, and passes it on. */
  boolean isForwarded() {
    return proxy != null && !target.isSecure();
  }

  ClassicHttpRequest tunnelRequest() {
    String authority = target.host() + ":" + target.port();
    ClassicHttpRequest message = new BasicClassicHttpRequest("CONNECT", null, null, authority);
    message.addHeader("Host", authority);
    logInToProxy(message);
    return message;
  }

  ClassicHttpRequest message(Request request) {
    URI url = request.url();
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    path = url.getRawQuery() == null ? path : path + "?" + url.getRawQuery();
    ClassicHttpRequest message =
        new BasicClassicHttpRequest(
            request.method(), null, null, isForwarded() ? target + path : path);
    if (!request.headers().containsKey("Host")) {
      message.addHeader("Host", target.authority());
    }
    request.headers().forEach(message::addHeader);
    if (request.body().length > 0 || request.needsBody()) {
      message.addHeader("Content-Length", request.body().length);
      message.setEntity(new ByteArrayEntity(request.body(), null));
    }
    if (isForwarded()) {
      logInToProxy(message);
    }
    return message;
  }

  @Override
  public String toString() {
    return target + (proxy == null ? "" : " through " + firstHop());
  }

  private void logInToProxy(ClassicHttpRequest message) {
    String login = proxy == null ? null : Origin.authorization(proxy);
    if (login != null) {
      message.setHeader("Proxy-Authorization", login);
    }
  }
}
