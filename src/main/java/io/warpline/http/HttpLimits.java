package io.warpline.http;

import java.time.Duration;

/**
 * Bounds on what a connection may cost.
 *
 * @param transferTimeout how long a body may take for each mebibyte, in either direction
 */
public record HttpLimits(Duration transferTimeout) {}
