/** Takes messages from an MQTT broker, in a session that outlasts the connection. */
@NullMarked
package dev.lull.source.mqtt;

import org.jspecify.annotations.NullMarked;
