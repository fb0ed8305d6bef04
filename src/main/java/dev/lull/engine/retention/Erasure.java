package dev.lull.engine.retention;

import java.util.List;
import java.util.Map;

/**
 * What erasing an entity did.
 *
 * @param removed how many of each kind of thing, leaving out those of which there were none
 * @param notes what it cannot reach, and what it cost other entities
 */
public record Erasure(Map<String, Long> removed, List<String> notes) {}
