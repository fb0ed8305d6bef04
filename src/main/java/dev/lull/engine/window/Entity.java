package dev.lull.engine.window;

/** Entity ids are only unique within their source. */
public record Entity(String source, String id) {}
