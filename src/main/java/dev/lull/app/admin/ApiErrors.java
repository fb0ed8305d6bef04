package dev.lull.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Reports the API's failures in the same RFC 9457 format as every other route. */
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
      String wanted =
          mismatch.getRequiredType() == UUID.class || mismatch.getRequiredType() == List.class
              ? "a window's id, as the list gives it"
              : "a whole number";
      return new Problem(400, mismatch.getPropertyName() + " must be " + wanted);
    }
    if (failure instanceof HttpMessageNotReadableException unreadable) {
      return new Problem(
          400,
          "the body is not the JSON that this call takes: "
              + Text.brief(why(unreadable.getCause()), 200));
    }
    return Problem.of(failure);
  }

  /** Rewords Jackson's errors, which would name Java classes. */
  private static String why(@Nullable Throwable cause) {
    if (cause instanceof UnrecognizedPropertyException unknown) {
      List<String> known = unknown.getKnownPropertyIds().stream().map(String::valueOf).toList();
      return "there is no field \"%s\"%s"
          .formatted(unknown.getPropertyName(), Spelling.suggest(unknown.getPropertyName(), known));
    }
    if (cause instanceof MismatchedInputException mismatch) {
      String field =
          mismatch.getPath().stream()
              .map(JacksonException.Reference::getPropertyName)
              .filter(Objects::nonNull)
              .collect(joining("."));
      return field.isEmpty() ? "it must be an object" : field + " has the wrong kind of value";
    }
    return cause instanceof JacksonException json ? json.getOriginalMessage() : "it is missing";
  }
}
