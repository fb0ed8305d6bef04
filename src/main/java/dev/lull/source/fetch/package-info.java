/**
 * What all sources that fetch share: which node runs them, when, and the checkpoint that commits
 * with their events. A protocol implements {@link dev.lull.source.fetch.Fetcher}.
 */
@NullMarked
package dev.lull.source.fetch;

import org.jspecify.annotations.NullMarked;
