package dev.lull.support.http.client;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Pem;
import dev.lull.support.config.Section;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Whom a client trusts and what certificate it shows, read from PEM files.
 *
 * @param trust null for the system's own
 * @param identity null for no client certificate
 */
public record Tls(@Nullable TrustManagerFactory trust, @Nullable KeyManagerFactory identity) {

  public static final Key<byte[]> CA_FILE =
      Key.of(
          "ca_file", Kind.FILE, "A PEM file of the certificates to trust instead of the system's.");
  private static final Key<byte[]> CLIENT_CERT =
      Key.of(
          "client_cert",
          Kind.FILE,
          "A PEM file of the certificate to show, followed by its chain.");
  private static final Key<byte[]> CLIENT_KEY =
      Key.of(
          "client_key",
          Kind.FILE,
          "A PEM file of the certificate's key, without a passphrase. By default it is in client_cert.");

  public static final Keys KEYS = Keys.of(CA_FILE, CLIENT_CERT, CLIENT_KEY);

  public static final Tls SYSTEM = new Tls(null, null);

  public static Tls read(Section section) {
    if (section.has(CLIENT_KEY) && !section.has(CLIENT_CERT)) {
      throw section.error(CLIENT_KEY, "needs a client_cert");
    }
    return new Tls(
        section.setting(CA_FILE).map(file -> file.blame(() -> Pem.trust(file.file()))).orElse(null),
        section.has(CLIENT_CERT) ? Pem.identity(section, CLIENT_CERT, CLIENT_KEY) : null);
  }

  public SSLContext context() {
    return Pem.context(identity, trust);
  }
}
