package dev.lull.app.admin;

import dev.lull.support.config.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Overview")
@RestController
class ReloadApi {

  private final Reloading reloading;

  ReloadApi(Reloading reloading) {
    this.reloading = reloading;
  }

  @Operation(summary = "Apply this node's configuration file; an invalid one changes nothing")
  @Requires(Role.ADMIN)
  @PostMapping("/api/reload")
  Reloading.Reloaded reload(@RequestAttribute Caller caller) {
    return reloading.reload(caller.name());
  }
}
