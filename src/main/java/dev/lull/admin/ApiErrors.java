package dev.lull.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.http.Problem;
import dev.lull.http.Reply;
import dev.lull.text.Text;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.core.JacksonException;

/** Answers the API's failures with the same problems as every other route. */
@RestControllerAdvice
class ApiErrors {

  @ExceptionHandler
  ResponseEntity<byte[]> answer(Exception failure) {
    Reply reply = problem(failure).toReply();
    return ResponseEntity.status(reply.status())
        .header("Content-Type", reply.contentType())
        .headers(headers -> reply.headers().forEach(headers::set))
        .body(reply.body().getBytes(UTF_8));
  }

  private static Problem problem(Exception failure) {
    if (failure instanceof ErrorResponse refusal) {
      return new Problem(
          refusal.getStatusCode().value(), String.valueOf(refusal.getBody().getDetail()));
    }
    if (failure instanceof TypeMismatchException mismatch) {
      return new Problem(400, mismatch.getPropertyName() + " must be a whole number");
    }
    if (failure instanceof HttpMessageNotReadableException unreadable) {
      String why =
          unreadable.getCause() instanceof JacksonException json
              ? json.getOriginalMessage()
              : "it is missing";
      return new Problem(
          400, "the body is not the JSON that this call takes: " + Text.brief(why, 200));
    }
    return Problem.of(failure);
  }
}
