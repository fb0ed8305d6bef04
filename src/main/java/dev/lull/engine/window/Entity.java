package dev.lull.engine.window;

/** An entity with its source, since ids are unique only within a source. */
public record Entity(String source, String id) {}
