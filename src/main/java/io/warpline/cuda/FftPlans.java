package io.warpline.cuda;

import java.util.LinkedHashMap;

/** One stream's cuFFT plans. They hold tables on the device, so both their number and their lengths are bounded. */
final class FftPlans implements AutoCloseable {
    private static final int MAX_PLANS = 128;
    private static final long MAX_TOTAL_LENGTH = 1 << 23;

    private final Cufft cufft;
    private final long stream;

    /** The least recently used is first. */
    private final LinkedHashMap<Cufft.Batch, Cufft.Transform> plans = new LinkedHashMap<>(16, 0.75f, true);

    private long totalLength;

    FftPlans(Cufft cufft, long stream) {
        this.cufft = cufft;
        this.stream = stream;
    }

    Cufft.Transform get(Cufft.Batch batch) {
        Cufft.Transform transform = plans.get(batch);
        if (transform == null) {
            transform = cufft.plan(batch, stream);
            plans.put(batch, transform);
            totalLength += batch.length();
        }
        return transform;
    }

    /** Destroys the plans past the limits. The stream must be idle. */
    void trim() {
        while (plans.size() > MAX_PLANS || totalLength > MAX_TOTAL_LENGTH) {
            destroyOldest();
        }
    }

    @Override
    public void close() {
        while (!plans.isEmpty()) {
            destroyOldest();
        }
    }

    private void destroyOldest() {
        Cufft.Transform oldest = plans.pollFirstEntry().getValue();
        totalLength -= oldest.batch().length();
        cufft.destroy(oldest);
    }
}
