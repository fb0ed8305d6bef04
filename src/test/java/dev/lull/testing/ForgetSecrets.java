package dev.lull.testing;

import dev.lull.support.text.Secrets;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs after every test class, so that its secrets are not masked in the next one's messages. */
public final class ForgetSecrets implements AfterAllCallback {

  @Override
  public void afterAll(ExtensionContext context) {
    Secrets.clear();
  }
}
