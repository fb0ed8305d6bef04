package dev.lull.testing;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A private authority, whose certificates are PEM files in a folder: ca.pem, NAME.pem, NAME.key.
 */
public final class Certificates {

  private final Path folder;
  private final KeyPair keys;
  private final X509Certificate authority;

  public Certificates(Path folder) throws Exception {
    this.folder = folder;
    this.keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
    this.authority = sign("ca", keys);
  }

  public Path file(String name) {
    return folder.resolve(name);
  }

  /**
   * Issues a certificate for a name or an address. The context shows it and trusts this authority.
   */
  public SSLContext issue(String name) throws Exception {
    KeyPair own = KeyPairGenerator.getInstance("EC").generateKeyPair();
    X509Certificate certificate = sign(name, own);
    write(name + ".key", new JcaPKCS8Generator(own.getPrivate(), null));
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("own", own.getPrivate(), new char[0], new X509Certificate[] {certificate});
    store.setCertificateEntry("ca", authority);
    KeyManagerFactory identity = KeyManagerFactory.getInstance("SunX509");
    identity.init(store, new char[0]);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private X509Certificate sign(String name, KeyPair own)
      throws GeneralSecurityException, IOException, OperatorCreationException {
    Instant now = Instant.now();
    int kind = name.matches("[\\d.]+") ? GeneralName.iPAddress : GeneralName.dNSName;
    var builder =
        new JcaX509v3CertificateBuilder(
                new X500Name("CN=ca"),
                BigInteger.valueOf(System.nanoTime()).abs(),
                Date.from(now.minus(Duration.ofDays(1))),
                Date.from(now.plus(Duration.ofDays(1))),
                new X500Name("CN=" + name),
                own.getPublic())
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(name.equals("ca")))
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(kind, name)));
    X509Certificate certificate =
        new JcaX509CertificateConverter()
            .getCertificate(
                builder.build(
                    new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    write(name + ".pem", certificate);
    return certificate;
  }

  private void write(String name, Object content) throws IOException {
    try (JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file(name)))) {
      out.writeObject(content);
    }
  }
}
