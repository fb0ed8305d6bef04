package dev.lull.pipeline;

import dev.lull.coalesce.Rule;
import java.time.Duration;
import java.util.List;

/** What the pipeline needs to know of a source. */
public record Inlet(String name, Duration dedupeWindow, List<Rule> rules) {}
