package dev.lull.support.http;

import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** TLS on a server's port, with a certificate that can be replaced while the server runs. */
public final class Https {

  private Https() {}

  /** Makes a connector that has not started yet speak only HTTPS. */
  public static void enable(ServerConnector connector, SSLContext certificate) {
    SslContextFactory.Server tls = new SslContextFactory.Server();
    tls.setSslContext(certificate);
    tls.setRenegotiationAllowed(false);
    // Probes and local commands ask for an address, which the certificate does not name.
    SecureRequestCustomizer anyHost = new SecureRequestCustomizer(false);
    connector
        .getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration()
        .addCustomizer(anyHost);
    connector.addFirstConnectionFactory(
        new SslConnectionFactory(tls, HttpVersion.HTTP_1_1.asString()));
  }

  /** Shows another certificate to new connections. Those that are open go on. */
  public static void renew(ServerConnector connector, SSLContext certificate) {
    try {
      connector
          .getConnectionFactory(SslConnectionFactory.class)
          .getSslContextFactory()
          .reload(tls -> tls.setSslContext(certificate));
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
