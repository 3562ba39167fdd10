/** What lies beneath every HTTP route: the sockets, and the bounds on what they may hold. */
@NullMarked
package io.warpline.connection;

import org.jspecify.annotations.NullMarked;
