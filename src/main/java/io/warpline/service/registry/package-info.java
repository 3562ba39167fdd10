/** What each tenant's names stand for: stored tensors and saved pipelines. */
@NullMarked
package io.warpline.service.registry;

import org.jspecify.annotations.NullMarked;
