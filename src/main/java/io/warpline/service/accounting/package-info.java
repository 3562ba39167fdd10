/** Tenants, and the counts of what their jobs have done. */
@NullMarked
package io.warpline.service.accounting;

import org.jspecify.annotations.NullMarked;
