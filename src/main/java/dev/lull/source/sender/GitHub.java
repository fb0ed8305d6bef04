package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Hmac;
import dev.lull.http.Reply;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** GitHub's webhooks, as JSON or as a form. */
final class GitHub implements Sender {

  /** The members that an event can be about, most specific first, and what identifies each. */
  private static final List<Map.Entry<String, String>> SUBJECTS =
      List.of(
          Map.entry("pull_request", "number"),
          Map.entry("issue", "number"),
          Map.entry("discussion", "number"),
          Map.entry("check_run", "id"),
          Map.entry("check_suite", "id"),
          Map.entry("workflow_job", "id"),
          Map.entry("workflow_run", "id"),
          Map.entry("deployment", "id"),
          Map.entry("release", "id"),
          Map.entry("alert", "number"));

  @Override
  public Optional<Credential> credential(Section section) {
    return Signatures.sha256(section, Hmac.Encoding.HEX)
        .map(hmac -> Signatures.ofBody(hmac, "sha256=", "X-Hub-Signature-256"));
  }

  @Override
  public Optional<Reply> handshake(Inbound request) {
    return Sender.acknowledgeIf("ping".equals(request.header("X-GitHub-Event")));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    String event = request.requireHeader("X-GitHub-Event");
    Json body = request.objectOrFormPayload();
    Map<String, Json> members = body.members();
    Function<String, Json> member = name -> members.getOrDefault(name, Json.NULL);
    Json repository = member.apply("repository");
    Draft draft =
        new Draft(body)
            .type("github", event, member.apply("action"))
            .id(request.header("X-GitHub-Delivery"))
            .entity(repository.at("id"), member.apply("ref"))
            .time(event.equals("push") ? repository.at("pushed_at") : null);
    SUBJECTS.stream()
        .filter(subject -> members.containsKey(subject.getKey()))
        .findFirst()
        .ifPresent(
            subject -> {
              Json about = member.apply(subject.getKey());
              Json changed = member.apply("comment").or(about);
              draft.entity(repository.at("id"), about.at(subject.getValue()));
              draft.time(
                  changed
                      .at("updated_at")
                      .or(changed.at("completed_at"))
                      .or(changed.at("started_at")));
            });
    events.accept(draft);
  }
}
