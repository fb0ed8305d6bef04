package dev.lull.app.admin;

import dev.lull.source.fetch.Fetchers;
import dev.lull.support.config.Role;
import dev.lull.support.http.Problem;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Sources")
@RestController
@RequestMapping("/api/sources")
class SourcesApi {

  private final Fetchers fetchers;

  record Asked(String source) {}

  SourcesApi(Fetchers fetchers) {
    this.fetchers = fetchers;
  }

  @Operation(summary = "Have a source that fetches poll now, or try again now if it is failing")
  @Requires(Role.OPERATOR)
  @PostMapping("/{source}/poll")
  Asked pollSource(@RequestAttribute Caller caller, @PathVariable String source) {
    return answer(source, fetchers.poll(source, caller.act("poll", "source " + source)));
  }

  @Operation(summary = "Delete a source's cursor, snapshots and warnings, so that it starts afresh")
  @Requires(Role.ADMIN)
  @PostMapping("/{source}/reset")
  Asked resetSource(@RequestAttribute Caller caller, @PathVariable String source) {
    return answer(source, fetchers.reset(source, caller.act("reset", "source " + source)));
  }

  private static Asked answer(String source, boolean found) {
    if (!found) {
      throw Problem.notFound("there is no source \"" + source + "\" that fetches");
    }
    return new Asked(source);
  }
}
