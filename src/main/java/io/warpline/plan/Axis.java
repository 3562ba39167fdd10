package io.warpline.plan;

/**
 * One axis of a view.
 *
 * @param stride in elements; 0 repeats the same element
 */
public record Axis(long length, long stride) {}
