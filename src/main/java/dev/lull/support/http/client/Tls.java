package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.pem.PemContent;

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
        section.setting(CA_FILE).map(file -> file.blame(() -> trust(file.file()))).orElse(null),
        section.has(CLIENT_CERT) ? identity(section) : null);
  }

  public SSLContext context() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          identity == null ? null : identity.getKeyManagers(),
          trust == null ? null : trust.getTrustManagers(),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static TrustManagerFactory trust(byte[] pem) {
    try {
      KeyStore store = emptyStore();
      for (X509Certificate certificate : certificates(pem)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return factory;
    } catch (GeneralSecurityException | IOException e) {
      throw new InvalidInputException("cannot be used: " + e.getMessage());
    }
  }

  private static KeyManagerFactory identity(Section section) {
    var chainFile = section.setting(CLIENT_CERT).orElseThrow();
    var keyFile = section.setting(CLIENT_KEY).orElse(chainFile);
    List<X509Certificate> chain = chainFile.blame(() -> certificates(chainFile.file()));
    PrivateKey key = keyFile.blame(() -> key(keyFile.file()));
    try {
      if (!belongTogether(key, chain.get(0))) {
        throw keyFile.error("this is not the key of the first certificate in client_cert");
      }
      KeyStore store = emptyStore();
      store.setKeyEntry("client", key, new char[0], chain.toArray(X509Certificate[]::new));
      var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(store, new char[0]);
      return factory;
    } catch (GeneralSecurityException | IOException e) {
      throw chainFile.error("cannot be used with its key: " + e.getMessage());
    }
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          default -> key.getAlgorithm();
        };
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }

  private static List<X509Certificate> certificates(byte[] pem) {
    try {
      return content(pem).getCertificates();
    } catch (IllegalStateException e) {
      throw new InvalidInputException(
          "the file has no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----");
    }
  }

  private static PrivateKey key(byte[] pem) {
    try {
      PrivateKey key = content(pem).getPrivateKey();
      if (key != null) {
        return key;
      }
    } catch (IllegalStateException e) {
      // The error below leaves out the parser's message, which might quote the key.
    }
    throw new InvalidInputException(
        "the file has no private key in PEM form without a passphrase; name one in client_key");
  }

  private static PemContent content(byte[] pem) {
    return requireNonNull(PemContent.of(new String(pem, ISO_8859_1)));
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }
}
