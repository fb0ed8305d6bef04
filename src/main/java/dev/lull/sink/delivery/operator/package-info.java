/** What an operator can see of sinks and do to them, from any node. */
@NullMarked
package dev.lull.sink.delivery.operator;

import org.jspecify.annotations.NullMarked;
