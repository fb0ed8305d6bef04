package dev.lull.support.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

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

/** Reads certificates and keys from the PEM files that settings name. */
public final class Pem {

  private Pem() {}

  /** A null identity shows no certificate, and null trust means the system's. */
  public static SSLContext context(
      @Nullable KeyManagerFactory identity, @Nullable TrustManagerFactory trust) {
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

  public static TrustManagerFactory trust(byte[] pem) {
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

  /** Reads a certificate with its chain, and its key, which by default is in the same file. */
  public static KeyManagerFactory identity(
      Section section, Key<byte[]> certSetting, Key<byte[]> keySetting) {
    var chainFile = section.setting(certSetting).orElseThrow();
    var keyFile = section.setting(keySetting).orElse(chainFile);
    List<X509Certificate> chain = chainFile.blame(() -> certificates(chainFile.file()));
    PrivateKey key = keyFile.blame(() -> key(keyFile.file(), keySetting));
    try {
      if (!belongTogether(key, chain.get(0))) {
        throw keyFile.error(
            "this is not the key of the first certificate in " + certSetting.name());
      }
      KeyStore store = emptyStore();
      store.setKeyEntry("own", key, new char[0], chain.toArray(X509Certificate[]::new));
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

  private static PrivateKey key(byte[] pem, Key<byte[]> setting) {
    try {
      PrivateKey key = content(pem).getPrivateKey();
      if (key != null) {
        return key;
      }
    } catch (IllegalStateException e) {
      // The error below leaves out the parser's message, which might quote the key.
    }
    throw new InvalidInputException(
        "the file has no private key in PEM form without a passphrase; name one in "
            + setting.name());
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
