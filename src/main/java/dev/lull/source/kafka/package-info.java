/** The source that reads Kafka topics. */
@NullMarked
package dev.lull.source.kafka;

import org.jspecify.annotations.NullMarked;
