package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.device.Profile;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.Executable;
import io.warpline.engine.executable.Strategy;
import io.warpline.plan.Plan;
import java.util.List;

/**
 * How long each instruction of one job took. A long job's slices are added up, and so are the parts that share a plan.
 *
 * @param stages the whole job's, or those of its parts and then the one that combines them
 * @param parts 1 if it runs whole
 */
public record JobProfile(List<Stage> stages, long parts) {
    /** A plan that the job runs {@code runs} times. */
    public record Stage(Plan plan, long runs, boolean combines, Profile times) {
        private Stage(Executable executable, long runs, boolean combines) {
            this(executable.plan(), runs, combines, new Profile(executable.plan()));
        }
    }

    /** With no time yet. */
    static JobProfile of(Strategy strategy) {
        ChosenSplit split = strategy.split();
        if (split == null) {
            return new JobProfile(List.of(new Stage(strategy.whole(), 1, false)), 1);
        }
        return new JobProfile(
                split.stages()
                        .map(stage -> new Stage(stage.executable(), split.runsOf(stage), stage.equals(split.combine())))
                        .toList(),
                split.parts());
    }

    /** These buffers, for a launch of one of the job's plans that is to be timed. */
    Lane.Buffers timing(Plan plan, Lane.Buffers buffers) {
        Stage running = stages.stream()
                .filter(stage -> stage.plan().equals(plan))
                .findFirst()
                .orElseThrow();
        return new Lane.Buffers(buffers.uploads(), buffers.downloads(), 1, running.times());
    }
}
