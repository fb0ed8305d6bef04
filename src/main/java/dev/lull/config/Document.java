package dev.lull.config;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * One reading of a file. It remembers what each value came to, so that a fingerprint describes what
 * the readers got, even if a secret's file has been replaced since.
 *
 * @param texts values with their variables expanded
 * @param files the contents of the files that values name
 */
record Document(ConfigFile file, Map<Node, String> texts, Map<Node, byte[]> files) {

  Document(ConfigFile file) {
    this(
        file,
        Collections.synchronizedMap(new IdentityHashMap<>()),
        Collections.synchronizedMap(new IdentityHashMap<>()));
  }
}
