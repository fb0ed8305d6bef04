package dev.lull.app.admin;

import dev.lull.source.http.Refusal;
import dev.lull.source.http.Refusals;
import dev.lull.support.config.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Sources")
@RestController
class RefusedApi {

  private final Refusals refusals;

  RefusedApi(Refusals refusals) {
    this.refusals = refusals;
  }

  @Operation(
      summary = "Each source's last 100 refused requests, and those for no source, newest first")
  @Requires(Role.VIEWER)
  @GetMapping("/api/refused")
  Page<Refusal> listRefused(
      @RequestParam @Nullable String source,
      @RequestParam(defaultValue = "0") int after,
      @RequestParam(defaultValue = "100") int limit) {
    // Few refusals are kept, so an offset can serve as the page cursor.
    int start = Math.max(0, Math.min(after, Integer.MAX_VALUE / 2));
    int end = start + Page.checkLimit(limit);
    List<Refusal> found = refusals.list(source, end + 1);
    return new Page<>(
        found.stream().skip(start).limit(limit).toList(),
        found.size() > end ? String.valueOf(end) : null);
  }
}
