/** Gives each request its tenant, and keeps names out of the routes that need no key. */
@NullMarked
package io.warpline.http.auth;

import org.jspecify.annotations.NullMarked;
