/** What all sources share: drafts of events, Lull's own format, map, drop_when and redact. */
@NullMarked
package dev.lull.source;

import org.jspecify.annotations.NullMarked;
