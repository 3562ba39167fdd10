package io.warpline.cuda;

import io.warpline.ops.Primitive;

/** Launches {@code map.cu}. */
final class MapStep implements Step {
    private final Primitive.Map map;
    private final Kernel kernel;
    private final long[] walk;

    MapStep(Primitive.Map map, KernelSource kernels) {
        this.map = map;
        this.kernel = kernels.get(KernelName.of(
                "map.cu", "map", map.target().dtype(), map.formula().operands().size(), Formulas.spell(map.formula())));
        this.walk = KernelCall.encode(map.walk());
    }

    @Override
    public void enqueue(Launch launch) {
        long count = map.walk().count(launch.frame.jobs());
        launch.kernelWith(launch.frame.address(map.target()), count)
                .struct(Formulas.bind(map.formula(), launch.frame))
                .struct(walk)
                .launchOver(kernel, count);
    }
}
