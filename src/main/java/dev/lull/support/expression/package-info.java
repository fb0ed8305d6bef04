/** Expressions and templates, which can only read what they are given. */
@NullMarked
package dev.lull.support.expression;

import org.jspecify.annotations.NullMarked;
