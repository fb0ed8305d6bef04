/** The audit trail: who changed what through the admin API. */
@NullMarked
package dev.lull.engine.audit;

import org.jspecify.annotations.NullMarked;
