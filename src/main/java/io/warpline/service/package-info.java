/** What a front door calls: the requests whose clients wait, each from its first byte to its answer. */
@NullMarked
package io.warpline.service;

import org.jspecify.annotations.NullMarked;
