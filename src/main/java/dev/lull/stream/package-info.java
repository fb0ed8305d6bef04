/** The rules on Kafka Streams, from topic to topic, with no database. */
@NullMarked
package dev.lull.stream;

import org.jspecify.annotations.NullMarked;
