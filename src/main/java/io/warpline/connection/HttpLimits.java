package io.warpline.connection;

import java.time.Duration;

/**
 * Bounds on what connections may cost.
 *
 * @param transferTimeout how long a body may take for each mebibyte, in either direction, and a new connection for its first request
 * @param idleTimeout how long a connection is kept between requests
 */
public record HttpLimits(Duration transferTimeout, Duration idleTimeout, int maxConnections) {
    /** A transfer must move this much in each timeout. A trickle would otherwise hold memory for ever. */
    public static final long MIN_PROGRESS_BYTES = 1 << 20;
}
