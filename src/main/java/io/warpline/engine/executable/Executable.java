package io.warpline.engine.executable;

import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import io.warpline.work.Pieces;
import io.warpline.work.StepWork;
import java.time.Duration;
import java.util.List;

/**
 * A plan with its program for each device, and what scheduling needs to know of it. The times are the slowest device's.
 *
 * @param footprintBytes the device memory of one job
 * @param externalBytes that of its stored tensors
 * @param cost of one job, the same on any device; see {@link CostModel#costOf}
 * @param nanos how long one job takes by itself
 * @param shareNanos how much each job adds to a launch
 * @param isLong whether it runs in pieces
 * @param canMix whether it may share a launch with other plans
 */
public record Executable(
        Plan plan,
        List<Program> programs,
        long footprintBytes,
        long externalBytes,
        long cost,
        double nanos,
        long shareNanos,
        boolean isLong,
        Lane.Kind kind,
        boolean canMix,
        int maxMergedJobs) {
    /** Past this, merging saves nothing more and the first job waits for the rest to be gathered. */
    public static final int MAX_MERGED_JOBS = 256;

    /** Of a job on a small lane, and of the jobs that merge into any launch. */
    private static final Duration MAX_SHORT_WORK = Duration.ofMillis(10);

    /** That of a stack of so many jobs, which is at most {@code maxMergedJobs}. A stack has its launch to itself. */
    public Executable stacked(int rows) {
        return new Executable(
                plan,
                programs,
                footprintBytes,
                externalBytes,
                rows * cost,
                nanosOf(rows),
                rows * shareNanos,
                isLong,
                kind,
                false,
                1);
    }

    /** That of this job when one lane runs all its parts in one launch. */
    Executable overlapping(ChosenSplit split) {
        long partBytes = Math.max(
                split.full().executable().footprintBytes(),
                split.last().executable().footprintBytes());
        return new Executable(
                plan,
                programs,
                Lane.PARTS_UNDER_WAY * partBytes,
                split.full().executable().externalBytes(),
                cost,
                nanos,
                shareNanos,
                false,
                Lane.Kind.LARGE,
                false,
                1);
    }

    /** Whether one job spends more of its time on the bus than computing. */
    boolean isBoundByBus() {
        return !isLong
                && nanos <= 2 * CostModel.H100.transferNanosOf(plan)
                && programs.stream().noneMatch(Program::isSlow);
    }

    /** How long so many merged jobs take. */
    public double nanosOf(int jobs) {
        return nanos + (jobs - 1.0) * (double) shareNanos;
    }

    public static Executable of(Plan plan, List<Device> devices, List<DeviceCapacity> capacities) {
        List<Program> programs =
                devices.stream().map(device -> device.load(plan)).toList();
        long footprintBytes = programs.stream()
                .mapToLong(program -> program.footprintBytes(1))
                .reduce(1, Math::max);
        long externalBytes = programs.getFirst().layout().externalBytes();
        double nanos = 0;
        long shareNanos = 1;
        for (int index = 0; index < devices.size(); index++) {
            List<StepWork> work = programs.get(index).work();
            double transfers = devices.get(index).costModel().transferNanosOf(plan);
            nanos = Math.max(nanos, transfers + Pieces.nanosOf(work));
            shareNanos = Math.max(shareNanos, (long) (transfers
                    + work.stream()
                            .mapToDouble(step -> step.nanos() * step.mostRuns())
                            .sum()));
        }
        long arenaBytes = capacities.stream()
                .mapToLong(capacity -> capacity.memory().arenaBytes())
                .min()
                .orElseThrow();
        boolean isLong = programs.stream().anyMatch(program -> Pieces.areNeeded(program.work()));
        boolean isSmall =
                footprintBytes + externalBytes <= capacities.getFirst().smallBytes()
                        && nanos <= (double) MAX_SHORT_WORK.toNanos()
                        && programs.stream().noneMatch(Program::isSlow);
        return new Executable(
                plan,
                programs,
                footprintBytes,
                externalBytes,
                CostModel.H100.costOf(plan),
                nanos,
                shareNanos,
                isLong,
                isSmall ? Lane.Kind.SMALL : Lane.Kind.LARGE,
                isSmall && programs.stream().allMatch(Program::canMix),
                isLong
                        ? 1
                        : Math.clamp(
                                Math.min(arenaBytes / footprintBytes, MAX_SHORT_WORK.toNanos() / shareNanos),
                                1,
                                MAX_MERGED_JOBS));
    }
}
