package dev.lull.source.google;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.LowLevelHttpRequest;
import com.google.api.client.http.LowLevelHttpResponse;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Sends the auth library's requests through Lull's client, with its proxy, trust and limits. */
final class AuthTransport extends HttpTransport {

  static final int MAX_ANSWER_BYTES = 64 << 10;

  private final HttpClient http;

  AuthTransport(HttpClient http) {
    this.http = http;
  }

  @Override
  protected LowLevelHttpRequest buildRequest(String method, String url) {
    Request request = new Request(method, URI.create(url));
    return new LowLevelHttpRequest() {
      @Override
      public void addHeader(String name, String value) {
        request.header(name, value);
      }

      @Override
      public LowLevelHttpResponse execute() throws IOException {
        if (getStreamingContent() != null) {
          ByteArrayOutputStream body = new ByteArrayOutputStream();
          getStreamingContent().writeTo(body);
          request.body(getContentType(), body.toByteArray());
        }
        return new Answer(http.send(request, MAX_ANSWER_BYTES));
      }
    };
  }

  /** The answer hides its headers, so the library cannot follow a redirect to another host. */
  private static final class Answer extends LowLevelHttpResponse {

    private final Response response;

    Answer(Response response) {
      this.response = response;
    }

    @Override
    public InputStream getContent() {
      return new ByteArrayInputStream(response.body());
    }

    @Override
    public @Nullable String getContentEncoding() {
      return null;
    }

    @Override
    public long getContentLength() {
      return response.body().length;
    }

    @Override
    public String getContentType() {
      return "application/json; charset=utf-8";
    }

    @Override
    public @Nullable String getStatusLine() {
      return null;
    }

    @Override
    public int getStatusCode() {
      return response.status();
    }

    @Override
    public @Nullable String getReasonPhrase() {
      return null;
    }

    @Override
    public int getHeaderCount() {
      return 0;
    }

    @Override
    public String getHeaderName(int index) {
      throw new IndexOutOfBoundsException(index);
    }

    @Override
    public String getHeaderValue(int index) {
      throw new IndexOutOfBoundsException(index);
    }
  }
}
