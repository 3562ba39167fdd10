/** What each tenant's names stand for: stored tensors, saved and prepared pipelines, streams and shared regions. */
@NullMarked
package io.warpline.service.registry;

import org.jspecify.annotations.NullMarked;
