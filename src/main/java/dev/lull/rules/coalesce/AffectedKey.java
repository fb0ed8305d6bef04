package dev.lull.rules.coalesce;

/** A key that an event changes without joining its window, as a deletion or a cancellation does. */
public record AffectedKey(Rule rule, WindowKey key) {}
