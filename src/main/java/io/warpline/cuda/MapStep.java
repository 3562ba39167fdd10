package io.warpline.cuda;

import io.warpline.ops.Primitive;

/** Launches {@code map.cu}. */
final class MapStep implements Step {
    private static final int ELEMENTS_PER_THREAD = 4;

    private final Primitive.Map map;
    private final int foldedAxis;
    private final Kernel kernel;
    private final long[] walk;

    MapStep(Primitive.Map map, KernelSource kernels) {
        this.map = map;
        this.kernel = kernels.get(KernelName.of(
                "map.cu", "map", map.target().dtype(), map.formula().operands().size(), Formulas.spell(map.formula())));
        this.foldedAxis = map.walk().runAxis(1);
        this.walk = KernelCall.encode(
                map.walk(), foldedAxis, Math.ceilDiv(map.walk().length(foldedAxis, 1), ELEMENTS_PER_THREAD));
    }

    @Override
    public void enqueue(Launch launch) {
        int jobs = launch.frame.jobs();
        long length = map.walk().length(foldedAxis, jobs);
        long spacing = Math.ceilDiv(length, ELEMENTS_PER_THREAD);
        long threads = map.walk().count(jobs) / length * spacing;
        launch.kernelWith(launch.frame.address(map.target()), threads)
                .struct(foldedAxis, length, spacing)
                .struct(Formulas.bind(map.formula(), launch.frame))
                .struct(walk)
                .launchOver(kernel, threads);
    }
}
