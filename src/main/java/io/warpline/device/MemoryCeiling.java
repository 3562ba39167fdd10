package io.warpline.device;

/** How much of each device's memory the service may take. */
public interface MemoryCeiling {
    long bytesOf(long totalBytes);
}
