package io.warpline.device;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What does not change about a device.
 *
 * @param id such as {@code gpu:0} or {@code cpu}; unique in the process
 * @param kind {@code gpu} or {@code cpu}
 * @param computeCapability null for the CPU
 * @param multiprocessors a GPU's, or the CPU's cores
 * @param versions of the driver and libraries, by name
 */
public record DeviceInfo(
        String id,
        String kind,
        String name,
        String uuid,
        @Nullable String computeCapability,
        int multiprocessors,
        long memoryBytes,
        Map<String, String> versions) {
    /** The id of a device that the settings have named {@code earlier} times before: {@code gpu:0}, {@code gpu:0#2}. */
    public static String idOf(String base, int earlier) {
        return earlier == 0 ? base : base + "#" + (earlier + 1);
    }
}
