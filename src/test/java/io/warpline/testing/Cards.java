package io.warpline.testing;

import io.warpline.cuda.driver.Hardware;

/** GPUs as their drivers describe them, for planning without one. */
public final class Cards {
    public static final Hardware H100 = new Hardware(132, 1.98, 3352, 50 << 20, 227 << 10, 228 << 10, 65536, 2048, 2);
    public static final Hardware L4 = new Hardware(58, 2.04, 300, 48 << 20, 99 << 10, 100 << 10, 65536, 1536, 64);
    public static final Hardware T4 = new Hardware(40, 1.59, 320, 4 << 20, 64 << 10, 64 << 10, 65536, 1024, 32);

    private Cards() {}
}
