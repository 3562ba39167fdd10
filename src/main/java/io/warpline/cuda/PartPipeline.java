package io.warpline.cuda;

import io.warpline.cuda.driver.ChunkedCopy;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.library.CudaStream;
import io.warpline.device.Lane;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * Runs the parts of one job so that the bus never rests in either direction. Uploads have a stream, downloads have another, and the lane's
 * own computes. Events put each part's three phases in order.
 *
 * <pre>
 *   up        [0][1][2][3][4]
 *   compute      0  1  2  3  4
 *   down          [0][1][2][3][4]
 * </pre>
 *
 * <p>Parts take turns in a few slots of device memory. Giving each part to a lane of its own would overlap them too, but loses about a
 * quarter of the bus between one lane's copy and the next one's.
 */
final class PartPipeline implements AutoCloseable {
    /** A part is about one chunk, and should be queued whole. */
    private static final long MAX_QUEUED_BYTES = 2 * ChunkedCopy.CHUNK_BYTES;

    private final CudaStream stream;
    private final CUstream up = CudaStream.create(false);
    private final CUstream down = CudaStream.create(false);
    private final CudaWalk.Tools tools;
    private final BooleanSupplier isContended;
    private final List<Slot> slots = new ArrayList<>();

    private final class Slot {
        final Transfers upload;
        final Transfers download;
        final Event uploaded = Event.forOrder();
        final Event computed = Event.forOrder();
        final Event downloaded = Event.forOrder();

        /** The part that it holds. */
        @Nullable
        LaneContext context;

        Slot(MemorySegment staging) {
            long halfBytes = staging.byteSize() / 2;
            this.upload = new Transfers(up, staging.asSlice(0, halfBytes), MAX_QUEUED_BYTES, null);
            this.download = new Transfers(down, staging.asSlice(halfBytes), MAX_QUEUED_BYTES, null);
        }

        /** Waits for its part to end. */
        void finish() {
            if (context != null) {
                downloaded.await();
                download.deliver();
                vacate();
            }
        }

        void vacate() {
            if (context != null) {
                context.close();
                context = null;
            }
        }
    }

    /** It borrows the lane's {@code staging} while it runs. {@code isContended} is whether another lane of the GPU has a launch. */
    PartPipeline(CudaStream stream, MemorySegment staging, CudaWalk.Tools tools, BooleanSupplier isContended) {
        this.stream = stream;
        this.tools = tools;
        this.isContended = isContended;
        long slotBytes = staging.byteSize() / Lane.PARTS_UNDER_WAY;
        for (int slot = 0; slot < Lane.PARTS_UNDER_WAY; slot++) {
            slots.add(new Slot(staging.asSlice(slot * slotBytes, slotBytes)));
        }
    }

    /** Gives a part's context in the slot with this number. */
    interface Opening {
        LaneContext open(Lane.Batch part, int slot);
    }

    /** However it ends, all three streams are idle by then. Each phase counts as over when the last part is past it. */
    void run(List<Lane.Batch> parts, Opening opening, Phases phases) {
        try {
            phases.started().mark(up);
            for (int index = 0; index < parts.size(); index++) {
                Slot slot = slots.get(index % slots.size());
                slot.finish();
                LaneContext context = opening.open(parts.get(index), index % slots.size());
                slot.context = context;
                enqueue(slot, context);
            }
            phases.uploaded().mark(up);
            phases.computed().mark(stream.handle);
            phases.downloaded().mark(down);
            slots.forEach(Slot::finish);
        } finally {
            List.of(up, stream.handle, down).forEach(PartPipeline::drain);
            slots.forEach(Slot::vacate);
        }
    }

    @Override
    public void close() {
        slots.forEach(
                slot -> List.of(slot.uploaded, slot.computed, slot.downloaded).forEach(Event::close));
        List.of(up, down).forEach(copies -> Driver.check(JCudaDriver.cuStreamDestroy(copies)));
    }

    private void enqueue(Slot slot, LaneContext context) {
        letOthersCopy(up);
        slot.upload.upload(List.of(context));
        slot.uploaded.mark(up);
        slot.uploaded.holdUp(stream.handle);
        new CudaWalk(tools, context).runAll();
        slot.computed.mark(stream.handle);
        letOthersCopy(down);
        slot.computed.holdUp(down);
        slot.download.download(List.of(context));
        slot.downloaded.mark(down);
    }

    /** A copy engine turns to another stream only when this one has nothing queued. */
    private void letOthersCopy(CUstream copies) {
        if (isContended.getAsBoolean()) {
            drain(copies);
        }
    }

    private static void drain(CUstream queued) {
        Driver.check(JCudaDriver.cuStreamSynchronize(queued));
    }
}
