/** What every front door calls: one job's way from its body to its outcome. */
@NullMarked
package io.warpline.service;

import org.jspecify.annotations.NullMarked;
