package dev.lull.app.server;

import dev.lull.app.admin.AdminAccess;
import dev.lull.app.admin.Caller;
import dev.lull.app.admin.ConsoleFiles;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/**
 * The first handler of every request. The gateway's own routes never block, and so run on the
 * selector thread; only the admin API goes on to Spring MVC, on a few threads of its own.
 */
final class Router extends Handler.Wrapper {

  /** This also limits how many database connections the admin API can take from the sinks. */
  private static final int ADMIN_THREADS = 4;

  private final AdminAccess access;
  private final Endpoint console = new ConsoleFiles();
  private final Executor admin = Threads.pool("admin API", ADMIN_THREADS);
  private final Supplier<Routes> routes;

  Router(AdminAccess access, Supplier<Routes> routes) {
    this.routes = routes;
    this.access = access;
  }

  @Override
  public InvocationType getInvocationType() {
    return InvocationType.NON_BLOCKING;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    Exchange exchange = new Exchange(request, response, callback);
    exchange.guard(() -> route(exchange.path()).serve(exchange));
    return true;
  }

  /** Answers for requests that the server itself refuses, without repeating their URLs. */
  static boolean refuse(Request request, Response response, Callback callback) {
    int status =
        request.getAttribute(ErrorHandler.ERROR_STATUS) instanceof Integer code
            ? code
            : response.getStatus();
    new Exchange(request, response, callback)
        .fail(
            new Problem(
                status,
                status == 503
                    ? "the gateway is stopping; send again shortly"
                    : "the request is not acceptable HTTP"));
    return true;
  }

  private Endpoint route(String path) {
    Endpoint endpoint = routes.get().find(path);
    if (endpoint != null) {
      return endpoint;
    }
    if (path.startsWith("/api/")) {
      return this::toSpring;
    }
    if (path.equals("/") || path.startsWith(ConsoleFiles.PREFIX)) {
      return console;
    }
    throw Problem.notFound("nothing is served at this path");
  }

  private void toSpring(Exchange exchange) {
    exchange.request().setAttribute(Caller.ATTRIBUTE, access.identify(exchange));
    exchange
        .response()
        .getHeaders()
        .put("Cache-Control", "no-store")
        .put("X-Content-Type-Options", "nosniff");
    admin.execute(
        () -> {
          try {
            if (!super.handle(exchange.request(), exchange.response(), exchange.done())) {
              exchange.fail(Problem.notFound("nothing is served at this path"));
            }
          } catch (Exception e) {
            exchange.done().failed(e);
          }
        });
  }
}
