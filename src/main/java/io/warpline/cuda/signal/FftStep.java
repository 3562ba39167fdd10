package io.warpline.cuda.signal;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/**
 * Transforms with cuFFT. A plan fixes its number of rows, so those of small jobs go in batches whose sizes are powers of two: a few
 * plans then serve every launch of one length, and nothing is padded.
 */
public final class FftStep implements Step {
    /** The gaps between batches of this size cost nothing. */
    private static final long MAX_BATCH_BYTES = 1L << 30;

    /** Each call leaves the card partly idle at its start and its end, so there should be few. */
    private static final long MAX_WORK_AREA_BYTES = 1L << 30;

    /** So much is worth a plan of its own, which saves a call for each bit of its number of rows. */
    private static final long MIN_EXACT_BYTES = 32L << 20;

    /** Up to here a length of small factors is transformed in shared memory, and so is any other of half the length. */
    private static final long MAX_LENGTH_WITHOUT_WORK_AREA = 2048;

    /** Bluestein's method, for a length with a large factor, works on two copies padded up to fourfold. */
    private static final int AWKWARD_WORK_AREA_FACTOR = 8;

    private final Primitive.Fft fft;
    private final long rowsPerJob;
    private final long rowBytes;
    private final long maxRows;
    private final int workAreaFactor;

    public FftStep(Primitive.Fft fft) {
        this.fft = fft;
        this.rowsPerJob = fft.source().elementCount() / fft.rowLength(fft.source());
        this.rowBytes =
                fft.length() * fft.source().dtype().promote(DType.COMPLEX64).sizeBytes();
        if (Primitive.Fft.hasOnlySmallFactors(fft.length())) {
            this.workAreaFactor = fft.length() > MAX_LENGTH_WITHOUT_WORK_AREA ? 1 : 0;
        } else {
            this.workAreaFactor = 2 * fft.length() > MAX_LENGTH_WITHOUT_WORK_AREA ? AWKWARD_WORK_AREA_FACTOR : 0;
        }
        this.maxRows =
                Math.max(1, (workAreaFactor == 0 ? MAX_BATCH_BYTES : MAX_WORK_AREA_BYTES / workAreaFactor) / rowBytes);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return Math.min(rowsPerJob * jobs, maxRows) * rowBytes * workAreaFactor;
    }

    @Override
    public boolean isReplayable() {
        return false;
    }

    @Override
    public List<Cufft.Batch> transforms() {
        return batchesOf(rowsPerJob).stream().distinct().toList();
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long done = 0;
        for (Cufft.Batch batch : batchesOf(frame.elementCount(fft.source()) / fft.rowLength(fft.source()))) {
            Cufft.Transform transform = launch.transform(batch);
            launch.stream()
                    .libraries
                    .cufft()
                    .execute(
                            transform,
                            Driver.addressOf(launch.stream().handle),
                            fft.inverse(),
                            frame.address(fft.source(), done * fft.rowLength(fft.source())),
                            frame.address(fft.target(), done * fft.rowLength(fft.target())),
                            launch.workspace(transform.workspaceBytes()));
            done += batch.rows();
        }
    }

    private List<Cufft.Batch> batchesOf(long rows) {
        List<Cufft.Batch> batches = new ArrayList<>();
        for (long left = rows; left > 0; left -= batches.getLast().rows()) {
            batches.add(new Cufft.Batch(
                    fft.source().dtype(),
                    fft.target().dtype(),
                    fft.length(),
                    left * rowBytes >= MIN_EXACT_BYTES
                            ? Math.min(left, maxRows)
                            : Long.highestOneBit(Math.min(left, maxRows))));
        }
        return batches;
    }
}
