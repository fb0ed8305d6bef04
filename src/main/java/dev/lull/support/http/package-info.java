/** What every route shares: requests, replies, problems, and who gets in. */
@NullMarked
package dev.lull.support.http;

import org.jspecify.annotations.NullMarked;
