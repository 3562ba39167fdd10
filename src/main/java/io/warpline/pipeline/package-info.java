/** The pipeline language: its definitions, and how one is written out as calls of built-in operations. */
@NullMarked
package io.warpline.pipeline;

import org.jspecify.annotations.NullMarked;
