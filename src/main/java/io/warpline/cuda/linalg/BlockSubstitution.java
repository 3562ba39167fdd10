package io.warpline.cuda.linalg;

import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.library.Cublas;
import io.warpline.cuda.linalg.SubstitutionKernel.Factors;
import io.warpline.cuda.linalg.SubstitutionKernel.Systems;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Solves with a triangle by halves: one half of the unknowns, a product that takes them from the other half's sides, and then that half.
 * So cuBLAS does most of the arithmetic, and our kernels only the blocks on the diagonal.
 */
final class BlockSubstitution implements Step {
    private record Sweep(SubstitutionKernel kernel, boolean isLower) {}

    private final Systems systems;
    private final int blockOrder;
    private final @Nullable SubstitutionKernel pivoting;
    private final List<Sweep> sweeps;

    BlockSubstitution(Factors factors, Systems systems, int blockOrder, KernelSource kernels) {
        boolean isLu = factors == Factors.LU;
        this.systems = systems;
        this.blockOrder = blockOrder;
        this.pivoting = isLu ? new SubstitutionKernel(Factors.PIVOTS, systems, systems.order(), kernels) : null;
        this.sweeps = (isLu ? Stream.of(Factors.UNIT_LOWER, Factors.UPPER) : Stream.of(factors))
                .map(triangle -> new Sweep(
                        new SubstitutionKernel(triangle, systems, blockOrder, kernels), triangle != Factors.UPPER))
                .toList();
    }

    @Override
    public void enqueue(LaunchContext launch) {
        if (pivoting != null) {
            pivoting.enqueue(launch, 0, systems.order());
        }
        sweeps.forEach(sweep -> solve(launch, sweep, 0, systems.order()));
    }

    @Override
    public int calls() {
        return 2 * sweeps.size() * Math.ceilDiv(systems.order(), blockOrder);
    }

    @Override
    public boolean isSlow() {
        return systems.order() > Substitutions.MAX_QUICK_ORDER;
    }

    @Override
    public boolean callsLibrary() {
        return true;
    }

    private void solve(LaunchContext launch, Sweep sweep, int first, int order) {
        if (order <= blockOrder) {
            sweep.kernel.enqueue(launch, first, order);
            return;
        }
        int top = Math.ceilDiv(order, 2 * blockOrder) * blockOrder;
        int known = sweep.isLower ? first : first + top;
        int rest = sweep.isLower ? first + top : first;
        int depth = sweep.isLower ? top : order - top;
        solve(launch, sweep, known, depth);
        subtract(launch, known, depth, rest, order - depth);
        solve(launch, sweep, rest, order - depth);
    }

    private void subtract(LaunchContext launch, int known, int depth, int rest, int rows) {
        Frame frame = launch.frame();
        Matrices a = systems.a();
        Matrices sides = systems.sides();
        for (BatchChunk chunk : BatchChunk.of(frame.count(a), Cublas.MAX_BATCH)) {
            long ofSides = chunk.first() * sides.elementsEach();
            launch.stream()
                    .libraries
                    .cublas()
                    .subtractProducts(
                            launch.stream().cublas,
                            sides,
                            rows,
                            depth,
                            new Cublas.Run(
                                    frame.address(
                                            a.buffer(),
                                            chunk.first() * a.elementsEach() + (long) known * a.rows() + rest),
                                    a.elementsEach()),
                            frame.address(sides.buffer(), ofSides + known),
                            frame.address(sides.buffer(), ofSides + rest),
                            chunk.count());
        }
    }
}
