package dev.lull.source.sender;

import dev.lull.support.config.Key;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import java.util.Optional;

/** A source's own settings, and the preset's settings that they override. */
record Layers(Section own, Setting preset) {

  /** Each key is the source's own if it has it, and else the preset's. */
  Section merged() {
    return own.withDefaults(preset);
  }

  /** A nested mapping, in which the source may change single keys of the preset's. */
  Optional<Section> group(Key<Section> key) {
    Optional<Setting> below = preset.section().setting(key);
    return own.find(key)
        .map(section -> below.map(section::withDefaults).orElse(section))
        .or(() -> below.map(Setting::section));
  }
}
