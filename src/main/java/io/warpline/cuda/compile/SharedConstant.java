package io.warpline.cuda.compile;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.plan.Exponents;
import io.warpline.plan.Formula;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A number on which the host and the kernels must agree. The compiler gets each as a macro of the same name. */
public enum SharedConstant {
    WARP(KernelCall.WARP),
    MAX_OPERANDS(Formula.MAX_OPERANDS),
    MAX_CONSTANTS(Formula.MAX_CONSTANTS),
    EXPONENT_OF_ZERO(Exponents.OF_ZERO),
    EXPONENT_OF_NON_FINITE(Exponents.OF_NON_FINITE),

    /** With two loop nests, a formula's lines must fit the 4 KiB of a kernel's parameters. */
    INTERPRETER_LINES(Formula.MAX_TERMS),
    INTERPRETER_NEST_FIELDS(144),
    /** How many may be alive at once. With over 1 KiB of local memory for a thread, the driver would stop the card to find more. */
    INTERPRETER_SLOTS(24),

    MAP_ELEMENTS_PER_THREAD(4),
    MAP_THREADS(256),
    REGION_SPAN_BYTES(4096),
    STATUS_SPAN(ItemStatus.SPAN),
    STATUS_FINE_SPAN(ItemStatus.FINE_SPAN),

    REDUCE_THREADS(256),
    /** The largest state in {@code reducers.cuh}. */
    REDUCE_STATE_BYTES(32),
    REDUCE_OPERANDS_AT_ANY_RANK(Primitive.Reduce.MAX_OPERANDS_AT_ANY_RANK),
    /** With the job axis. */
    REDUCE_RANK_WITH_ANY_OPERANDS(Primitive.Reduce.MAX_RANK_WITH_ANY_OPERANDS + 1),

    SCAN_THREADS(256),
    TOPK_SLOTS(2048),
    TOPK_THREADS(512),

    MERGE_SORT_THREADS(512),
    RADIX_SORT_THREADS(256),

    SEARCH_THREADS(512),
    SCATTER_THREADS(256),
    SCATTER_UNITS_PER_THREAD(4),
    COMPACT_THREADS(256),

    DCT_SIDE(Primitive.BlockDct.SIDE),
    DCT_THREADS(256),
    RECURSION_THREADS(128),
    /** The most that share the state of one filter. */
    RING_THREADS(1024),
    CARRY_THREADS(128),
    /** How many items of one level make one of the next. It is a power of two. */
    CARRY_FAN(32),
    POLYPHASE_THREADS(256),
    POLYPHASE_OUTPUTS(8),

    SPARSE_THREADS(256),
    SPARSE_TILE(Primitive.SparseProduct.TILE),
    TRIDIAGONAL_THREADS(64),
    TRIDIAGONAL_CHUNK_ROWS(8),

    /** With its other arguments, the loop nest of a fused kernel must fit 4 KiB. */
    FUSED_NEST_FIELDS(400),

    /** Up to this order, the steps of an elimination in a fused kernel are written out. Past it, so many share a loop. */
    LU_MAX_UNROLLED_ORDER(8),
    LU_STEPS_PER_LOOP(4),
    PRODUCT_THREADS(128),
    PANEL_TILE(4),
    LU_STRIP_THREADS(256),
    SUBSTITUTION_THREADS(256),
    EIG_THREADS(128),
    EIGH_THREADS(256),
    BISECTION_LANES(4),
    REGISTER_QR_WARPS(16),
    EQUILIBRATE_THREADS(128),
    EQUILIBRATE_TILE_COLUMNS(64),
    BALANCE_ROW_SPREAD(Exponents.Bounds.ROW_SPREAD),
    BALANCE_MAX_SWEEPS(Exponents.Bounds.MAX_SWEEPS),
    BALANCE_WIDE_SPREAD(Exponents.Bounds.WIDE_SPREAD),
    BALANCE_MAX_SPREAD_GROWTH(Exponents.Bounds.MAX_SPREAD_GROWTH),
    BALANCE_MAX_SPREAD(Exponents.Bounds.MAX_SPREAD);

    private final int value;

    SharedConstant(int value) {
        this.value = value;
    }

    public int value() {
        return value;
    }

    /** The compiler's options for these, and for the statuses, purposes and bounds that plans number. */
    static List<String> options() {
        Map<String, Object> macros = new LinkedHashMap<>();
        Stream.of(values()).forEach(constant -> macros.put(constant.name(), constant.value));
        macros.put("STATUS_OK", ItemStatus.OK);
        Stream.of(ItemStatus.values()).forEach(status -> macros.put("STATUS_" + status.name(), status.number()));
        Stream.of(Primitive.Equilibrate.Purpose.values())
                .forEach(purpose -> macros.put("PURPOSE_" + purpose.name(), numberOf(purpose)));
        macros.put("BALANCE_SETTLED", Exponents.Bounds.SETTLED);
        for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64)) {
            Exponents.Bounds bounds = Exponents.Bounds.of(dtype);
            macros.put(dtype.name() + "_ORDINARY", bounds.ordinary());
            macros.put(dtype.name() + "_CEILING", bounds.ceiling());
            macros.put(dtype.name() + "_HIGHEST", bounds.highest());
            macros.put(dtype.name() + "_DIGITS", bounds.digits());
        }
        return macros.entrySet().stream()
                .map(macro -> "-D" + macro.getKey() + "=" + macro.getValue())
                .toList();
    }

    /** As its macro has it. */
    public static int numberOf(Primitive.Equilibrate.Purpose purpose) {
        return List.of(Primitive.Equilibrate.Purpose.values()).indexOf(purpose);
    }
}
