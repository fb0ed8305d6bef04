/** The sink that writes to a Kafka topic. */
@NullMarked
package dev.lull.sink.kafka;

import org.jspecify.annotations.NullMarked;
