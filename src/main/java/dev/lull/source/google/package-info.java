/** What the Drive, Gmail and Calendar sources share: credentials, requests and filters. */
@NullMarked
package dev.lull.source.google;

import org.jspecify.annotations.NullMarked;
