package io.warpline.tensor;

import java.util.List;
import java.util.Locale;

/** Sizes as people read them. */
public final class ByteSizes {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private ByteSizes() {}

    public static String describe(long sizeBytes) {
        if (sizeBytes < 1024) {
            return sizeBytes + " bytes";
        }
        int power = (63 - Long.numberOfLeadingZeros(sizeBytes)) / 10;
        return String.format(Locale.ROOT, "%.4g %s", sizeBytes / Math.pow(1024, power), UNITS.get(power - 1));
    }
}
