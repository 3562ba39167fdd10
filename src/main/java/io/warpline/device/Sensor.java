package io.warpline.device;

/** What a GPU measures of itself, whichever process is the cause. */
public enum Sensor {
    /** From 0 to 1. */
    UTILIZATION,
    MEMORY_USED_BYTES,
    MEMORY_TOTAL_BYTES,
    TEMPERATURE_CELSIUS,
    POWER_WATTS,
    POWER_LIMIT_WATTS
}
