package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
import io.warpline.ops.Usage;
import java.util.List;

/**
 * A plan with its program for each device, and what scheduling needs to know of it.
 *
 * @param footprintBytes the device memory of one job
 * @param externalBytes that of its stored tensors
 * @param cost of one job; see {@link Usage#costOf}
 */
record Loaded(
        Plan plan,
        List<Program> programs,
        long footprintBytes,
        long externalBytes,
        long cost,
        Lane.Kind kind,
        int maxMergedJobs) {
    /** Past this, merging saves nothing more and the first job waits for the rest to be gathered. */
    static final int MAX_MERGED_JOBS = 256;

    /** About ten milliseconds. */
    private static final long MAX_MERGED_COST = 256L << 20;

    static Loaded of(Plan plan, List<Device> devices, List<Room> rooms) {
        List<Program> programs =
                devices.stream().map(device -> device.load(plan)).toList();
        long footprintBytes = programs.stream()
                .mapToLong(program -> program.footprintBytes(1))
                .reduce(1, Math::max);
        long externalBytes = plan.external().stream()
                .mapToLong(value -> BlockPool.blockSize(value.sizeBytes()))
                .sum();
        long cost = Usage.costOf(plan);
        long arenaBytes = rooms.stream()
                .mapToLong(room -> room.memory().arenaBytes())
                .min()
                .orElseThrow();
        boolean isSmall = footprintBytes + externalBytes <= rooms.getFirst().smallBytes()
                && programs.stream().noneMatch(Program::isSlow);
        return new Loaded(
                plan,
                programs,
                footprintBytes,
                externalBytes,
                cost,
                isSmall ? Lane.Kind.SMALL : Lane.Kind.LARGE,
                Math.clamp(Math.min(arenaBytes / footprintBytes, MAX_MERGED_COST / cost), 1, MAX_MERGED_JOBS));
    }
}
