package dev.lull.support.http.client;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;

/**
 * A socket that notes a failed write instead of throwing. A server may answer, as with a 413, and
 * close while the request is still being sent. The answer can then still be read, but Java's TLS
 * would close the connection at the first failed write.
 */
final class EarlyAnswerSocket extends Socket {

  private volatile boolean writeFailed;

  boolean hasWriteFailed() {
    return writeFailed;
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(super.getOutputStream()) {
      @Override
      public void write(byte[] bytes, int offset, int length) {
        try {
          if (!writeFailed) {
            out.write(bytes, offset, length);
          }
        } catch (IOException e) {
          writeFailed = true;
        }
      }
    };
  }
}
