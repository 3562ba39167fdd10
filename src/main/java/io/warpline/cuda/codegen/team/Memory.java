package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Scope;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One item's elements in global or shared memory. They move in the widest packs that their alignment allows. */
public final class Memory {
    /**
     * Where the elements lie.
     *
     * @param alignment in elements, of the pointer in every thread. It is a power of two, and no more than a pack.
     * @param itemOffset how far the item of each lane of a warp lies from the first lane's
     * @param placing from an element's offset to its place
     */
    record Layout(DType dtype, int alignment, IntToLongFunction itemOffset, UnaryOperator<Index> placing) {}

    enum Kind {
        /** In global memory, and the item's own. What has been loaded stays in registers. */
        OWN,
        /** The same, but neighbouring tiles load much of it too. */
        OVERLAPPING,
        /** Many items read it, so it stays in the cache, and is loaded again after each barrier. */
        COMMON,
        SHARED;

        Cost costOf(Access access) {
            return switch (this) {
                case OWN -> access.inGlobalMemory(1);
                case OVERLAPPING -> access.inGlobalMemory(0.3);
                case COMMON -> access.inGlobalMemory(0);
                case SHARED -> access.inSharedMemory();
            };
        }
    }

    private record Pattern(List<Index.Term> terms, int width) {}

    private record Store(Index place, Value value, @Nullable Value guard, Scope scope) {}

    public final Value pointer;

    private final Code code;
    private final Layout layout;
    private final Kind kind;
    private final Map<Pattern, Cost> costs = new HashMap<>();

    /** Adjacent ones that may yet fill a pack. */
    private final List<Store> pending = new ArrayList<>();

    Memory(Code code, Value pointer, Layout layout, Kind kind) {
        this.code = code;
        this.pointer = pointer;
        this.layout = layout;
        this.kind = kind;
    }

    /** The alignment of offsets that are multiples of {@code grain}. */
    public static int alignmentOf(long grain, DType dtype) {
        return (int) Long.lowestOneBit(grain | KernelCall.PACK_BYTES / dtype.sizeBytes());
    }

    Value load(Index offset) {
        Index place = layout.placing().apply(offset);
        int width = widthOf(place);
        int within = Math.floorMod(place.constant(), width);
        Value base = kind == Kind.COMMON
                ? code.let(Scope.Role.ADDRESS, 0, Cost.NONE, "afresh($) /* $ */", pointer, code.barriers())
                : pointer;
        Value pack = code.let(
                kind == Kind.SHARED ? Scope.Role.PLAIN : Scope.Role.LOAD,
                Math.ceilDiv(width * layout.dtype().sizeBytes(), Integer.BYTES),
                costOf(place, width),
                "load_pack<$>($ + ($))$",
                width,
                base,
                place.plus(-within),
                kind == Kind.SHARED ? " /* " + code.barriers() + " */" : "");
        return pack.part(".of[" + within + "]");
    }

    /** It may wait for its neighbours, until {@link #flush}. */
    void store(Index offset, Value value, @Nullable Value guard) {
        Store store = new Store(layout.placing().apply(offset), value, guard, code.current());
        if (!pending.isEmpty() && !follows(store, pending.getLast())) {
            flush();
        }
        pending.add(store);
        if (Math.floorMod(store.place().constant() + 1, widthOf(store.place())) == 0) {
            flush();
        }
    }

    void flush() {
        while (!pending.isEmpty()) {
            Store first = pending.getFirst();
            int width = Math.min(Integer.highestOneBit(pending.size()), (int)
                    Long.lowestOneBit(first.place().constant() | widthOf(first.place())));
            List<Store> pack = pending.subList(0, width);
            code.update(
                    first.scope(),
                    kind == Kind.SHARED ? pointer : null,
                    first.guard(),
                    costOf(first.place(), width),
                    "store_pack<$>($ + ($), {{$}})",
                    width,
                    pointer,
                    first.place(),
                    pack.stream().map(Store::value).toList());
            pack.clear();
        }
    }

    Access accessAt(Index offset) {
        Index place = layout.placing().apply(offset);
        return accessAt(place, widthOf(place));
    }

    private int widthOf(Index place) {
        return (int) Long.lowestOneBit(place.grain() | layout.alignment());
    }

    private Cost costOf(Index place, int width) {
        return costs.computeIfAbsent(new Pattern(place.terms(), width), _ -> kind.costOf(accessAt(place, width)));
    }

    private Access accessAt(Index place, int width) {
        int size = layout.dtype().sizeBytes();
        return new Access(
                IntStream.range(0, KernelCall.WARP)
                        .mapToLong(lane ->
                                (layout.itemOffset().applyAsLong(lane) + place.sample(lane) - place.constant()) * size)
                        .toArray(),
                width * size);
    }

    private static boolean follows(Store next, Store last) {
        return next.place().equals(last.place().plus(1))
                && Objects.equals(next.guard(), last.guard())
                && next.scope().equals(last.scope());
    }
}
