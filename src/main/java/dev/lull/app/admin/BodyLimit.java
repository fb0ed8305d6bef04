package dev.lull.app.admin;

import dev.lull.support.http.Problem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Refuses a call of the admin API whose body is too large, whether or not it states its length. */
@ControllerAdvice
class BodyLimit extends RequestBodyAdviceAdapter {

  private static final int MAX_MEGABYTES = 4;
  private static final int MAX_BYTES = MAX_MEGABYTES << 20;

  private record Message(HttpHeaders headers, InputStream body) implements HttpInputMessage {
    @Override
    public HttpHeaders getHeaders() {
      return headers;
    }

    @Override
    public InputStream getBody() {
      return body;
    }
  }

  @Override
  public boolean supports(
      MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
    return true;
  }

  @Override
  public HttpInputMessage beforeBodyRead(
      HttpInputMessage message,
      MethodParameter parameter,
      Type type,
      Class<? extends HttpMessageConverter<?>> converter)
      throws IOException {
    byte[] body = message.getBody().readNBytes(MAX_BYTES + 1);
    if (body.length > MAX_BYTES) {
      throw Problem.tooLarge("the body of an admin call may have up to " + MAX_MEGABYTES + " MB");
    }
    return new Message(message.getHeaders(), new ByteArrayInputStream(body));
  }
}
