/** The HTTP front door. Routes that carry tensors are Vert.x routes; the others are Quarkus REST. */
@NullMarked
package io.warpline.http;

import org.jspecify.annotations.NullMarked;
