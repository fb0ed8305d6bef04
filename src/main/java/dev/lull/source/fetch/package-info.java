/**
 * Runs the sources that get their events by themselves.
 *
 * <p>A protocol implements {@link dev.lull.source.fetch.Fetcher}, reports what it finds to a {@link
 * dev.lull.source.fetch.Progress}, and gets a line in {@code FetcherTypes}. {@code MockFetcher} is
 * the shortest example, and the tests' {@code InMemoryFetch} steps one without a database.
 *
 * <p>This package does the rest. {@code Fetchers} gives each source whose lease this node holds a
 * {@code FetchJob}. The job steps the fetcher, commits each step's events together with its cursor,
 * and after a failure opens a new session from what was committed.
 */
@NullMarked
package dev.lull.source.fetch;

import org.jspecify.annotations.NullMarked;
