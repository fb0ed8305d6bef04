package dev.lull.support.config;

import dev.lull.support.json.Json;
import dev.lull.support.text.Secrets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The settings of a rule or a watch, in a form that needs no environment, so that any node can read
 * them.
 *
 * @param filled the settings with their variables filled in
 * @param masked the same, but with the text {@code ${NAME}} in place of each secret variable
 * @param secrets the values of those variables
 */
public record Definition(Json filled, Json masked, List<String> secrets) {

  private static final String MASKED = "$masked";
  private static final String SECRETS = "$secrets";

  /** Reads what {@link #toJson} gave. This node masks its secrets from then on. */
  public static Definition fromJson(Json stored) {
    Map<String, Json> members = new LinkedHashMap<>(stored.members());
    Json masked = members.remove(MASKED);
    members.remove(SECRETS);
    List<String> secrets = stored.at(SECRETS).elements().map(Json::asText).toList();
    secrets.forEach(Secrets::add);
    return new Definition(Json.of(members), masked == null ? stored : masked, secrets);
  }

  public Json toJson() {
    Map<String, Object> members = new LinkedHashMap<>(filled.members());
    if (!secrets.isEmpty()) {
      members.put(MASKED, masked);
      members.put(SECRETS, secrets);
    }
    return Json.of(members);
  }

  /** The settings, to be read as those of a file are. */
  public Setting setting() {
    return new ConfigFile("the settings in force", filled.toString(), Map.of()).root();
  }

  /** The text of one setting, as it may be shown. */
  public String maskedText(String key) {
    return Variables.unescape(masked.at(key).asText());
  }
}
