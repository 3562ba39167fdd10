package io.warpline.cuda.driver;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairExecutorTest {

    private final List<Runnable> threadWork = new ArrayList<>();
    private final List<String> done = new ArrayList<>();
    private final FairExecutor<String, String> tasks =
            new FairExecutor<>(threadWork::add, 4, () -> Problem.of(Code.OVERLOADED, "Full."), this::work);

    @Test
    void tenantsTakeTurns() {
        submit("early", "a1", "a2", "a3", "a4");
        submit("late", "b1", "b2");

        assertThat(runAll()).containsExactly("a1", "b1", "a2", "b2", "a3", "a4");
    }

    @Test
    void aTaskThatTwoWantIsDoneOnceInTheEarlierTurn() {
        submit("early", "a1", "a2", "a3");
        var wanted = List.of(tasks.submit("shared", "early"), tasks.submit("shared", "late"));

        assertThat(runAll()).containsExactly("a1", "shared", "a2", "a3");
        assertThat(wanted.stream().map(CompletableFuture::join)).containsOnly("made shared");
    }

    @Test
    void oneTenantsFullQueueRefusesNoOther() {
        submit("greedy", "a1", "a2", "a3", "a4");

        assertProblem(tasks.submit("a5", "greedy")::join, Code.OVERLOADED);
        assertThat(tasks.submit("b1", "modest")).isNotDone();
    }

    @Test
    void aFailedTaskIsTriedAgainWhenItIsAskedForAgain() {
        var first = tasks.submit("broken", "tenant");
        runAll();
        submit("tenant", "broken");

        assertThat(first).isCompletedExceptionally();
        assertThat(runAll()).containsExactly("broken", "broken");
    }

    private void submit(String tenant, String... names) {
        Stream.of(names).forEach(name -> assertThat(tasks.submit(name, tenant)).isNotDone());
    }

    private List<String> runAll() {
        threadWork.forEach(Runnable::run);
        threadWork.clear();
        return done;
    }

    private String work(String name) {
        done.add(name);
        if (name.equals("broken")) {
            throw new IllegalStateException(name);
        }
        return "made " + name;
    }
}
