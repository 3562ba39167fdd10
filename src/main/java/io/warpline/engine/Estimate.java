package io.warpline.engine;

import io.warpline.device.Program;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.Executable;
import io.warpline.engine.executable.Strategy;
import io.warpline.work.Pieces;
import java.util.Comparator;
import java.util.List;

/**
 * What a job would take of the slowest device, if it had that to itself.
 *
 * @param deviceBytes with its stored tensors; of a split job, what its largest stage takes
 * @param seconds with its transfers
 * @param parts 1 if it runs whole
 * @param instructionSeconds one for each of the whole plan's instructions
 */
public record Estimate(long deviceBytes, double seconds, long parts, List<Double> instructionSeconds) {
    static Estimate of(Strategy strategy) {
        Executable whole = strategy.whole();
        List<Double> instructionSeconds = whole.programs().stream()
                .map(Program::work)
                .max(Comparator.comparingDouble(Pieces::nanosOf))
                .orElseThrow()
                .stream()
                .map(work -> Pieces.nanosOf(List.of(work)) / 1e9)
                .toList();
        ChosenSplit split = strategy.split();
        if (split == null) {
            return new Estimate(bytesOf(whole), whole.nanos() / 1e9, 1, instructionSeconds);
        }
        return new Estimate(
                split.stages()
                        .mapToLong(stage -> bytesOf(stage.executable()))
                        .max()
                        .orElseThrow(),
                split.stages()
                                .mapToDouble(stage -> stage.executable().nanos() * (double) split.runsOf(stage))
                                .sum()
                        / 1e9,
                split.parts(),
                instructionSeconds);
    }

    private static long bytesOf(Executable executable) {
        return executable.footprintBytes() + executable.externalBytes();
    }
}
