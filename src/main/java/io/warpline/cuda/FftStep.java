package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;

/**
 * Transforms with cuFFT. A plan fixes its number of rows, so the rows go in batches whose sizes are powers of two: a few
 * plans then serve every launch of one length, and nothing is padded.
 */
final class FftStep implements Step {
    /** Fills the card, and bounds the work area. */
    private static final long MAX_BATCH_BYTES = 64L << 20;

    /** Up to here a length of small factors is transformed in shared memory. */
    private static final long MAX_LENGTH_WITHOUT_WORK_AREA = 2048;

    /** Bluestein's method, for a length with a large factor, works on two copies padded up to fourfold. */
    private static final int AWKWARD_WORK_AREA_FACTOR = 8;

    private final Primitive.Fft fft;
    private final long rowBytes;
    private final long maxRows;
    private final int workAreaFactor;

    FftStep(Primitive.Fft fft) {
        this.fft = fft;
        this.rowBytes = fft.length() * fft.source().dtype().sizeBytes();
        this.maxRows = Math.max(1, MAX_BATCH_BYTES / rowBytes);
        if (!hasOnlySmallFactors(fft.length())) {
            this.workAreaFactor = AWKWARD_WORK_AREA_FACTOR;
        } else {
            this.workAreaFactor = fft.length() > MAX_LENGTH_WITHOUT_WORK_AREA ? 1 : 0;
        }
    }

    @Override
    public long workspaceBytes(int jobs) {
        return Math.min(fft.source().sizeBytes() * jobs, maxRows * rowBytes) * workAreaFactor;
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long rows = frame.elementCount(fft.source()) / fft.length();
        long done = 0;
        while (done < rows) {
            long count = Long.highestOneBit(Math.min(rows - done, maxRows));
            Cufft.Transform transform =
                    launch.stream.fftPlans.get(new Cufft.Batch(fft.source().dtype(), fft.length(), count));
            launch.stream
                    .libraries
                    .cufft()
                    .forward(
                            transform,
                            frame.address(fft.source(), done * fft.length()),
                            frame.address(fft.target(), done * fft.length()),
                            launch.workspace(transform.workspaceBytes()));
            done += count;
        }
    }

    private static boolean hasOnlySmallFactors(long length) {
        for (int prime : new int[] {2, 3, 5, 7}) {
            while (length % prime == 0) {
                length /= prime;
            }
        }
        return length == 1;
    }
}
