package io.warpline.cuda.fusion;

import io.warpline.cuda.codegen.Radices;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.codegen.team.Mapping.Tile;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways of sharing out a kernel's work that are worth writing and costing. */
final class Mappings {
    private static final int WARP = KernelCall.WARP;
    private static final int MAX_BLOCK_THREADS = 1024;

    /** Each warp of a team repeats the factorisations, so a larger one only pays if the item is mostly other work. */
    private static final int MAX_FACTORISING_THREADS = 256;

    /** Of teams within a warp. */
    private static final int BLOCK_THREADS = 128;

    /** A loop of more instructions than the first is kept as a loop. The second keeps a long row in registers instead. */
    private static final int UNROLLED = 400;

    private static final int AMPLY_UNROLLED = 3000;

    /** No thread's registers hold more of a row that is transformed. */
    private static final int MAX_POINT_BYTES = 512;

    /** A team of more threads than its item has elements, or of far fewer, is never the best. */
    private static final int MAX_ELEMENTS_PER_THREAD = 2048;

    private static final int MAX_VECTOR = 4;

    /** The least and the most that the neighbouring items of a block should cover of memory. */
    private static final int MIN_ACROSS_BYTES = 32;

    private static final int MAX_ACROSS_BYTES = 128;

    private static final List<Tile> TILES = List.of(
            new Tile(1, 1),
            new Tile(1, 4),
            new Tile(4, 1),
            new Tile(2, 4),
            new Tile(8, 1),
            new Tile(4, 4),
            new Tile(8, 2),
            new Tile(8, 4));

    private Mappings() {}

    /** For results of this shape. */
    static List<Mapping> tiled(Shape shape) {
        return Stream.concat(TILES.stream(), Stream.of(new Tile(1, 8)))
                .filter(tile -> tile.rows() == 1 || (shape.rank() > 1 && shape.length(-2) > 1))
                .map(tile -> new Mapping(1, BLOCK_THREADS, false, 1, UNROLLED, tile))
                .toList();
    }

    static List<Mapping> of(Items items, boolean isPairing) {
        List<Node> kernels = items.subgraph().members().stream()
                .map(items.subgraph()::copyOf)
                .toList();
        boolean factorises = kernels.stream().anyMatch(kernel -> kernel.op() instanceof Decomposition);
        int size = items.largestOperand().dtype().sizeBytes();
        int vector = factorises ? 1 : Math.min(MAX_VECTOR, KernelCall.PACK_BYTES / size);
        List<Mapping> mappings = new ArrayList<>();
        for (int threads : sizesOf(items, kernels, factorises ? MAX_FACTORISING_THREADS : MAX_BLOCK_THREADS)) {
            boolean isWhole = threads <= WARP ? Integer.bitCount(threads) == 1 : threads % WARP == 0;
            if (isWhole) {
                int teams = threads <= WARP ? BLOCK_THREADS / threads : 1;
                mappings.add(new Mapping(threads, teams, false, threads == 1 ? 1 : vector, UNROLLED, Tile.NONE));
                // A pair often reads a whole row, and vectors of rows would scatter a warp's loads.
                if (isPairing) {
                    mappings.add(new Mapping(threads, teams, false, 1, UNROLLED, Tile.NONE));
                }
            }
            boolean goesAcross = threads > 1 && !factorises && items.isInterleaved();
            for (int bytes = MIN_ACROSS_BYTES; goesAcross && bytes <= MAX_ACROSS_BYTES; bytes *= 2) {
                int teams = Math.max(Math.min(WARP, bytes / size), Math.ceilDiv(2 * WARP, threads));
                if (threads * teams <= MAX_BLOCK_THREADS && threads * teams % WARP == 0) {
                    mappings.add(new Mapping(threads, teams, true, 1, UNROLLED, Tile.NONE));
                }
            }
        }
        return mappings.stream().distinct().toList();
    }

    /** The same with longer loops written out. */
    static Mapping unrolled(Mapping mapping) {
        return new Mapping(
                mapping.threads(),
                mapping.items(),
                mapping.isAcross(),
                mapping.vector(),
                AMPLY_UNROLLED,
                mapping.tile());
    }

    /** The same with one warp in a block, for teams that need much shared memory. */
    static Mapping narrowed(Mapping mapping) {
        int teams = mapping.isAcross() ? mapping.items() : Math.max(1, WARP / mapping.threads());
        return new Mapping(
                mapping.threads(), teams, mapping.isAcross(), mapping.vector(), mapping.unrolled(), mapping.tile());
    }

    /** Powers of two, and whatever gives each thread one or two whole butterflies. */
    private static NavigableSet<Integer> sizesOf(Items items, List<Node> kernels, int limit) {
        long elements = items.mostElements();
        long least = Math.min(WARP, elements / MAX_ELEMENTS_PER_THREAD);
        long most = KernelCall.ceilPowerOfTwo(elements);
        NavigableSet<Integer> sizes = new TreeSet<>();
        IntStream.iterate(1, size -> size <= MAX_BLOCK_THREADS, size -> 2 * size)
                .forEach(sizes::add);
        for (Node kernel : kernels) {
            if (kernel.op() instanceof SignalOp.Transform transform) {
                DType dtype = kernel.dtype().promote(DType.COMPLEX64);
                long points = items.shapeOf(kernel)
                        .with(transform.axis(), Radices.pointsOf(transform))
                        .elementCount();
                least = Math.max(least, points * dtype.sizeBytes() / MAX_POINT_BYTES);
                most = Math.min(most, Math.max(1, points / 2));
                for (int radix : Radices.of(transform)) {
                    for (int turns = 1; turns <= 2; turns++) {
                        long threads = Math.ceilDiv(points / radix, turns);
                        sizes.add((int) Math.min(limit, threads));
                        sizes.add((int) Math.min(limit, Math.ceilDiv(threads, WARP) * WARP));
                    }
                }
            }
        }
        int top = (int) Math.min(limit, Math.max(most, KernelCall.ceilPowerOfTwo(Math.max(1, least))));
        return sizes.subSet((int) Math.min(least, top), true, top, true);
    }
}
