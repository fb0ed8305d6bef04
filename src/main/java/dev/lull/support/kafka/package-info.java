/** What the Kafka source, the Kafka sink and {@code lull stream} share: settings and failures. */
@NullMarked
package dev.lull.support.kafka;

import org.jspecify.annotations.NullMarked;
