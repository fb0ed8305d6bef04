package dev.lull.coalesce;

import java.time.Duration;
import java.util.List;

/** What the pipeline needs to know of a source. */
public record SourceRules(String name, Duration dedupeWindow, List<Rule> rules) {}
