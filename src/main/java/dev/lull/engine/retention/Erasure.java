package dev.lull.engine.retention;

import java.util.List;
import java.util.Map;

/**
 * What erasing an entity did.
 *
 * @param removed how many of each kind of thing, leaving out those of which there were none
 * @param others what other entities lose with it, as sentences
 * @param notes what it cannot reach
 */
public record Erasure(Map<String, Long> removed, List<String> others, List<String> notes) {}
