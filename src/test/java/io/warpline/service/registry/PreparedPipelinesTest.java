package io.warpline.service.registry;

import static io.warpline.service.registry.Precondition.NONE;
import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Code;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PreparedPipelinesTest extends RegistryRig {
    @Test
    void theLeastRecentlyUsedMakesRoom() {
        PreparedPipelines cache = new PreparedPipelines(3 * numbered(0).heapBytes());
        IntStream.range(0, 3).forEach(number -> cache.add("north", numbered(number)));
        assertThat(cache.lookUp("north", numbered(0).name())).isNotNull();
        cache.add("north", numbered(2));
        cache.add("north", numbered(3));
        assertThat(numbersOf(cache, "north")).containsExactly(0, 2, 3);
    }

    @Test
    void aTenantCannotPushAnotherBelowAnEqualShare() {
        PreparedPipelines cache = new PreparedPipelines(4 * numbered(0).heapBytes());
        IntStream.range(0, 4).forEach(number -> cache.add("north", numbered(number)));
        IntStream.range(3, 10).forEach(number -> cache.add("south", numbered(number)));
        assertThat(numbersOf(cache, "north")).containsExactly(2, 3);
        assertThat(numbersOf(cache, "south")).containsExactly(8, 9);
    }

    @Test
    void oneThatFitsAloneIsTakenAndALargerOneIsRefused() {
        PreparedPipelines cache = new PreparedPipelines(numbered(0).heapBytes());
        cache.add("north", numbered(0));
        cache.add("south", numbered(1));
        assertProblem(() -> cache.add("south", numbered(10)), Code.TOO_LARGE, "-Xmx");
        assertThat(numbersOf(cache, "north")).isEmpty();
        assertThat(numbersOf(cache, "south")).containsExactly(1);
    }

    @Test
    void aJobLinksNothingAnewUnlessItsCalleesMayHaveChanged() {
        MemorySegment direct = MemorySegment.ofArray(calling("builtin:abs"));
        pipelines.save("callee", calling("abs"), NONE);
        String alone = pipelines.prepare(direct);
        String caller = pipelines.prepare(MemorySegment.ofArray(calling("callee")));
        LinkedRoutine aloneBefore = pipelines.find(alone);
        LinkedRoutine callerBefore = pipelines.find(caller);
        assertThat(pipelines.find(caller)).isSameAs(callerBefore);

        pipelines.save("callee", calling("sqrt"), NONE);
        assertThat(pipelines.find(pipelines.prepare(direct))).isSameAs(aloneBefore);
        assertThat(pipelines.find(caller).routine()).isNotEqualTo(callerBefore.routine());
        assertThat(store.versions().pipelinesOf("tenant")).hasSize(1);
    }

    /** Those of one digit are equally large. */
    private PreparedPipeline numbered(int number) {
        MemorySegment document = MemorySegment.ofArray(
                json("{'inputs':['x'],'steps':[{'id':'s" + number + "','op':'abs','inputs':{'x':'x'}}]}"));
        return new PreparedPipeline(PreparedPipeline.nameOf(document), document, pipelines.snapshot());
    }

    private List<Integer> numbersOf(PreparedPipelines cache, String tenant) {
        return IntStream.range(0, 10)
                .filter(number -> cache.lookUp(tenant, numbered(number).name()) != null)
                .boxed()
                .toList();
    }
}
