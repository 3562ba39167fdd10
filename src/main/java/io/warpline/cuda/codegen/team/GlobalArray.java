package io.warpline.cuda.codegen.team;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.DoesNotFit;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Scope;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.plan.Axis;
import io.warpline.plan.Buffer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One item's elements in an input or an output. If a warp's accesses to them would be scattered, they are staged: the warp copies its
 * items whole between global and shared memory, and the threads work on the copy.
 */
public final class GlobalArray {
    /** Of the items whose threads wait for each other. More would leave room for too few of them. */
    private static final int MAX_STAGED_BYTES = 40 << 10;

    /** A smaller item is one access. */
    private static final int MIN_STAGED_BYTES = 17;

    /** Of an array that all items read, such as a job's own numbers. */
    private static final int MAX_HELD_NUMBERS = 8;

    private final Context context;
    private final Walk walk;
    private final Extent extent;
    private final DType dtype;
    private final int alignment;
    private final long origin;
    private final Value start;
    private final Map<Long, Value> strides = new HashMap<>();
    private @Nullable Memory global;
    private @Nullable Memory staged;
    private boolean wantsStaging;

    public GlobalArray(Context context, Walk walk, Extent extent, boolean isWritten, boolean isFolded) {
        this.context = context;
        this.walk = walk;
        this.extent = extent;
        this.dtype = extent.buffer().dtype();
        this.alignment = isPosition() ? 1 : Memory.alignmentOf(extent.grain(), dtype);
        this.origin = extent.first() - Math.floorMod(extent.first(), alignment);
        this.start = isPosition() && extent.grain() == 0
                ? Value.literal(origin + "LL")
                : walk.array(extent, origin, isWritten, isFolded);
    }

    boolean moves() {
        return walk.strideOf(extent) != 0;
    }

    /** Whether a read has shown that it should be staged from the start. */
    boolean wantsStaging() {
        return wantsStaging;
    }

    /** In the current scope. The copy must be awaited. */
    void stageIn() {
        Memory copy = context.shared().claim(form());
        staged = copy;
        context.code()
                .update(
                        context.code().current(),
                        copy.pointer,
                        context.shared().copying(form()),
                        "Team::copy_in<$>($, $)",
                        context.shared().spell(form()),
                        copy.pointer,
                        global().pointer);
    }

    Value read(View view, List<Index> at) {
        Index offset = offsetOf(view, at);
        Code code = context.code();
        if (isPosition()) {
            return code.let(2, Cost.ONE, "$ + ($)", walk.moved(start, extent), offset);
        }
        if (isHeldThroughSpan() && offset.isConstant()) {
            return code.within(code.kernel, () -> global().load(offset));
        }
        if (staged != null) {
            return staged.load(offset);
        }
        if (!wantsStaging && canBeStaged()) {
            // A loop's loads wait for each other, and a team that reads alike fetches little at a time.
            boolean isSlow = !code.current().equals(code.item())
                    ? !offset.differsInTeam() || !global().accessAt(offset).isCoalesced()
                    : context.team().size() > 1
                            && !offset.differsInTeam()
                            && view.shape().elementCount() > 1
                            && extent.size()
                                    <= (long) context.team().size()
                                            * context.team().size();
            wantsStaging = isSlow || !global().accessAt(offset).isCoalesced();
        }
        return global().load(offset);
    }

    /** The first write decides where all go. */
    public void write(View view, Team.Position position, Value value, @Nullable Value wanted) {
        Index offset = offsetOf(view, position.at());
        Code code = context.code();
        if (global == null
                && canBeStaged()
                && extent.used() == extent.end() - origin
                && extent.used() % alignment == 0
                && !global().accessAt(offset).isCoalesced()) {
            staged = code.within(code.item(), () -> context.shared().claim(form()));
        }
        if (staged == null) {
            global().store(offset, value, code.both(wanted, position.guard()));
        } else {
            staged.store(offset, value, position.guard());
        }
    }

    public void finishWriting(Value wanted) {
        global().flush();
        if (staged != null) {
            staged.flush();
            context.code()
                    .update(
                            context.code().current(),
                            null,
                            context.shared()
                                    .copying(form())
                                    .plus(context.shared().barrier()),
                            "Team::copy_out<$>($, $, $)",
                            context.shared().spell(form()),
                            staged.pointer,
                            global().pointer,
                            wanted);
        }
    }

    private boolean isPosition() {
        return extent.buffer().equals(Buffer.NONE);
    }

    /** What is computed from such numbers alone then leaves the loop too. */
    private boolean isHeldThroughSpan() {
        return walk.folds() && !moves() && extent.itemStride() == 0 && extent.size() <= MAX_HELD_NUMBERS;
    }

    private boolean canBeStaged() {
        long bytes = extent.size() * dtype.sizeBytes();
        Mapping mapping = context.mapping();
        return context.shared().isAmple()
                && !mapping.isAcross()
                && !mapping.isTiled()
                && extent.itemStride() != 0
                && extent.size() <= 2 * extent.used()
                && bytes >= MIN_STAGED_BYTES
                && bytes * mapping.sharers() <= MAX_STAGED_BYTES;
    }

    private SharedMemory.Form form() {
        return context.shared().formOf(dtype, extent.end() - origin, alignment, extent.row());
    }

    private Memory global() {
        if (global == null) {
            Memory.Kind kind = context.mapping().isTiled()
                    ? Memory.Kind.OVERLAPPING
                    : extent.itemStride() == 0 && !isHeldThroughSpan() ? Memory.Kind.COMMON : Memory.Kind.OWN;
            long itemStride = context.mapping().isTiled() ? 0 : extent.itemStride();
            global = new Memory(
                    context.code(),
                    walk.moved(start, extent),
                    new Memory.Layout(
                            dtype,
                            alignment,
                            lane -> context.team().placeOf(lane) * itemStride,
                            context.indices()::rejoined),
                    kind);
        }
        return requireNonNull(global);
    }

    /** The long strides of an item that is not compact depend on the size of the batch, so they are numbers of the launch. */
    private Index offsetOf(View view, List<Index> at) {
        boolean isWritten = extent.isCompact() || context.mapping().isTiled();
        if (isWritten && extent.size() > Integer.MAX_VALUE / 2) {
            throw new DoesNotFit();
        }
        Index offset = Index.of(isWritten ? view.origin() - origin : extent.first() - origin);
        for (int place = 0; place < at.size(); place++) {
            Axis axis = view.axis(place - at.size());
            Index index = axis.length() > 1 ? at.get(place) : Index.ZERO;
            Index upwards = axis.stride() < 0 ? index.times(-1).plus(axis.length() - 1) : index;
            offset = offset.plus(isWritten ? index.times(axis.stride()) : steps(upwards, Math.abs(axis.stride())));
        }
        return offset;
    }

    private Index steps(Index count, long stride) {
        if (stride <= 1 || count.equals(Index.ZERO)) {
            return count.times(stride);
        }
        Code code = context.code();
        int grain = (int) Long.lowestOneBit(stride | alignment);
        Value number = strides.computeIfAbsent(stride, _ -> walk.parameters().number(stride / grain));
        return context.indices()
                .of(
                        code.let(Scope.Role.ADDRESS, 0, Cost.of(2), "($) * $", count, number),
                        Long.MAX_VALUE >> Short.SIZE,
                        count.differsInTeam(),
                        lane -> count.sample(lane) * (stride / grain))
                .times(grain);
    }
}
