/** Who a request is from: API keys, OpenID Connect tokens, and the origins of browsers. */
@NullMarked
package io.warpline.access;

import org.jspecify.annotations.NullMarked;
