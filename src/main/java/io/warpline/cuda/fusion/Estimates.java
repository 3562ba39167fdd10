package io.warpline.cuda.fusion;

import io.warpline.cuda.codegen.KernelWriter.Written;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import io.warpline.work.CostModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The cost model of fusion: how long a fused kernel takes on a card, and how long its members take apart. The card's sizes and speeds come
 * from its driver. The constants here hold for every multiprocessor since Volta's.
 */
record Estimates(Hardware hardware) {
    /** A job that needs no fused kernel must gain this much, to be worth its wait for one to compile. */
    static final double MIN_GAIN_NANOS = 30_000;

    /** And it must take no more than this share of its time, since both estimates are rough. */
    static final double MAX_TIME_SHARE = 0.85;

    /** Past so many instructions, a kernel takes over ten seconds to compile. */
    static final double MAX_INSTRUCTIONS = 16_000;

    /** Of moving one tensor. It would take dozens of kernels on smaller ones to gain enough. */
    private static final double MIN_LARGE_NANOS = 500;

    private static final int WARP = KernelCall.WARP;
    private static final int MAX_THREAD_REGISTERS = 255;
    private static final int MAX_RESIDENT_BLOCKS = 16;
    private static final int REGISTER_GRAIN = 8;

    /** What the driver keeps of shared memory for each block. */
    private static final int RESERVED_SHARED_BYTES = 1024;

    /** Beside those of a kernel's values: for addresses, and within device functions. */
    private static final int OTHER_REGISTERS = 20;

    /** In a cycle: the warps that a multiprocessor starts an instruction of, its float32 lanes at best, and those of its slow unit. */
    private static final double SCHEDULERS = 4;

    private static final double SINGLE_LANES = 128;
    private static final double SLOW_LANES = 16;

    /** The share of the memory's bandwidth that a kernel reaches, and how many times as fast the second cache is. */
    private static final double MEMORY_EFFICIENCY = 0.9;

    private static final double CACHE_SPEED = 2;

    /** A lone warp takes so many cycles for an instruction, and for its item to arrive from memory. */
    private static final double INSTRUCTION_CYCLES = 4;

    private static final double MEMORY_CYCLES = 1500;

    /** For what all teams read, which comes from the second cache. */
    private static final double CACHE_CYCLES = 600;

    /** Code of more instructions no longer fits its cache. Each time that many more make it that much slower again. */
    static final double CACHED_INSTRUCTIONS = 5000;

    /** What the resident teams read stays in the second cache while it fills less than this share of it, and is gone at thrice that. */
    private static final double CACHED_SHARE = 0.15;

    /** With so many waves of teams, they no longer start and end together. */
    private static final double MANY_WAVES = 4;

    /** What finding its item takes a thread: in all, and for each array. */
    private static final double LOCATING = 30;

    private static final double LOCATING_EACH = 8;

    /** A kernel that serves every shape overlaps its arithmetic with its loads badly, and keeps the schedulers only partly busy. */
    private static final double UNFUSED_SLOWNESS = 1.5;

    /** What an element of a kernel that is not fused takes beside its arithmetic: in all, and for each operand. */
    private static final double ELEMENT = 6;

    private static final double ELEMENT_OPERAND = 4;

    /** The instructions of unfused kernels, for each product of a small product or an elimination, and each doubling of a transform. */
    private static final double PRODUCT = 2;

    private static final double ELIMINATION = 12;
    private static final double BUTTERFLY = 6;

    /** Whether a kernel goes through enough elements that fusing it could matter. */
    boolean isLarge(Node kernel) {
        return Stream.concat(Stream.of(kernel), kernel.inputs().stream())
                .anyMatch(node -> nanosOf((double) node.type().sizeBytes()) >= MIN_LARGE_NANOS);
    }

    /** How many of its registers a thread would lack. */
    int spills(Written kernel, Mapping mapping) {
        return Math.max(0, kernel.registers() + OTHER_REGISTERS - mostRegisters(mapping));
    }

    /** On one multiprocessor. It is 0 if a block does not fit. */
    int residentBlocks(Written kernel, Mapping mapping) {
        int registers = Math.min(kernel.registers() + OTHER_REGISTERS, mostRegisters(mapping));
        int byRegisters = hardware.registers()
                / WARP
                / (Math.ceilDiv(registers, REGISTER_GRAIN) * REGISTER_GRAIN)
                / (int) SCHEDULERS
                * (int) SCHEDULERS
                * WARP
                / mapping.blockThreads();
        return kernel.sharedBytes() > hardware.blockSharedBytes()
                ? 0
                : Math.clamp(
                        Math.min(
                                Math.min(byRegisters, hardware.threads() / mapping.blockThreads()),
                                hardware.sharedBytes() / (kernel.sharedBytes() + RESERVED_SHARED_BYTES)),
                        1,
                        MAX_RESIDENT_BLOCKS);
    }

    /** How many teams run at once on the whole card. */
    long residentTeams(Written kernel, Mapping mapping) {
        return (long) residentBlocks(kernel, mapping) * mapping.items() * hardware.multiprocessors();
    }

    /** Of one team's thread, in whole warps' terms. */
    Cost costOf(Written kernel, Mapping mapping, long span) {
        double spilled = 4.0 * spills(kernel, mapping);
        return kernel.perItem()
                .plus(new Cost(spilled, 0, 0, 2 * spilled, spilled * WARP * Integer.BYTES))
                .times((double) Math.max(1, span))
                .plus(kernel.once())
                .plus(new Cost(LOCATING + LOCATING_EACH * kernel.arrays().size(), 0, 0, 0, 0));
    }

    /** For so many teams, which together move so many bytes of the card's memory. */
    double nanosOf(Written kernel, Mapping mapping, long span, double teams, double bytes) {
        Cost cost = costOf(kernel, mapping, span);
        double warps = teams * mapping.threads() / WARP;
        double slowing = Math.max(1, kernel.instructions() / CACHED_INSTRUCTIONS);
        double busy =
                Math.max(warps / hardware.multiprocessors(), (double) mapping.blockThreads() / WARP) * cyclesOf(cost);
        double resident = Math.min(teams, (double) residentTeams(kernel, mapping));
        double loading = MEMORY_CYCLES
                + (double) Math.max(0, span - 1) * (kernel.perItem().fetchedBytes() > 0 ? MEMORY_CYCLES : CACHE_CYCLES);
        double waves = teams / resident;
        double waiting =
                (waves < MANY_WAVES ? Math.ceil(waves) : waves) * (cost.instructions() * INSTRUCTION_CYCLES + loading);
        double fetched = warps * cost.fetchedBytes();
        double inUse = bytes / teams / (double) Math.max(1, span) * resident / hardware.cacheBytes();
        double missed = kernel.hasLoops() ? Math.clamp((inUse / CACHED_SHARE - 1) / 2, 0, 1) : 0;
        return slowestOf(
                busy * slowing / hardware.cyclesPerNano(),
                waiting * slowing / hardware.cyclesPerNano(),
                nanosOf(Math.max(bytes + missed * Math.max(0, fetched - bytes), fetched / CACHE_SPEED)));
    }

    /** How many times as long memory takes if each block reads it in runs of only so many bytes. */
    static double wasteOfRuns(long bytes) {
        double runs = KernelCall.SECTOR_BYTES / (double) bytes;
        return runs < 1 ? 1 + runs * runs : 2 * runs;
    }

    /** Of moving so many bytes. */
    double nanosOf(double bytes) {
        return bytes / (hardware.bytesPerNano() * MEMORY_EFFICIENCY);
    }

    /** Of a kernel by itself, without its start, for which see {@link CostModel#KERNEL_NANOS}. */
    double nanosApart(Node member) {
        Subgraph subgraph = new Subgraph(List.of(member), true);
        Node kernel = subgraph.copyOf(member);
        Node input = kernel.input(0);
        double elements =
                (double) Math.max(input.shape().elementCount(), kernel.shape().elementCount());
        Cost cost = new Cost(ELEMENT + ELEMENT_OPERAND * subgraph.operands().size(), 0, 0, 0, 0);
        for (Node node : subgraph.nodes()) {
            if (node.op() instanceof ArrayOp.Apply apply) {
                cost = cost.plus(
                        Cost.of(apply.operator(), node.inputs().getLast().dtype(), node.dtype()));
            }
        }
        Cost product = Cost.ofProduct(input.dtype());
        Cost all = switch (kernel.op()) {
            case Matmul _ ->
                product.times(PRODUCT * (double) kernel.shape().elementCount() * (double) input.length(-1));
            case Decomposition _ ->
                product.times(ELIMINATION * elements * (double) input.length(-1))
                        .plus(cost.times(elements));
            case SignalOp.Transform transform ->
                Cost.ofProduct(input.dtype().realPart())
                        .times(BUTTERFLY * Math.log((double) transform.length()) / Math.log(2))
                        .plus(cost)
                        .times(elements);
            default ->
                cost.plus(
                                member.op() instanceof ArrayOp
                                        ? new Cost(0, 0, 0, 0, 0)
                                        : Cost.ofProduct(DType.FLOAT64).times(2))
                        .times(elements);
        };
        double written = kernel.op().types(kernel.inputs()).stream()
                .mapToDouble(TensorType::sizeBytes)
                .sum();
        return nanosOf(readBytesOf(subgraph) + written)
                + UNFUSED_SLOWNESS * cyclesOf(all) / WARP / hardware.multiprocessors() / hardware.cyclesPerNano();
    }

    /** Each node in memory counts once, and no more of it than its views show. */
    static double readBytesOf(Subgraph subgraph) {
        Map<Node, Double> shown = new HashMap<>();
        subgraph.operands().stream()
                .filter(operand -> operand.base().op() instanceof ArrayOp.Input)
                .forEach(operand ->
                        shown.merge(operand.base(), (double) operand.type().sizeBytes(), Double::sum));
        return shown.entrySet().stream()
                .mapToDouble(entry -> Math.min(
                        entry.getValue(), (double) entry.getKey().type().sizeBytes()))
                .sum();
    }

    private int mostRegisters(Mapping mapping) {
        int warps = Math.ceilDiv(mapping.blockThreads(), WARP * (int) SCHEDULERS) * (int) SCHEDULERS;
        return Math.min(MAX_THREAD_REGISTERS, hardware.registers() / (warps * WARP) / REGISTER_GRAIN * REGISTER_GRAIN);
    }

    /** For which one warp keeps a multiprocessor busy. */
    private double cyclesOf(Cost cost) {
        return slowestOf(
                cost.instructions() / SCHEDULERS,
                cost.doubles() * WARP * hardware.singlesPerDouble() / SINGLE_LANES,
                cost.slow() * WARP / SLOW_LANES,
                cost.cacheCycles());
    }

    /** Things that happen at the same time overlap well, but not wholly. */
    private static double slowestOf(double... times) {
        return Math.cbrt(DoubleStream.of(times).map(time -> time * time * time).sum());
    }
}
