package dev.lull.app.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Lets a command reach the configured gateway on its own machine without checking the certificate.
 * The certificate names the public host, and "lull reload" must work once it has expired. The
 * connection never leaves the machine, so it is as private as plain HTTP on loopback.
 */
final class LocalTls implements X509TrustManager {

  private LocalTls() {}

  /** Leaves the usual checks in place for any address that is not one of this machine's. */
  static void trustIfLocal(HttpsURLConnection connection) throws IOException {
    InetAddress address = InetAddress.getByName(connection.getURL().getHost());
    if (!address.isLoopbackAddress() && NetworkInterface.getByInetAddress(address) == null) {
      return;
    }
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {new LocalTls()}, null);
      connection.setSSLSocketFactory(context.getSocketFactory());
      connection.setHostnameVerifier((host, session) -> true);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType) {}

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType) {}

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
