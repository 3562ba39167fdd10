package io.warpline.wire;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.device.Layout;
import io.warpline.job.JobRequest;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.problem.Code;
import io.warpline.testing.PlainBackend;
import io.warpline.wire.json.SavedPipelineReader;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineReaderTest {
    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {'id': 's', 'op': 'abz', 'inputs': {'x': 'x'}}                        | NOT_FOUND        | s  | Did you mean 'abs'
        {'id': 's', 'op': 'abs', 'inputs': {'x': 'X'}}                        | INVALID_ARGUMENT | s  | Did you mean 'x'
        {'id': 's', 'op': 'abs', 'inputs': {}}                                | INVALID_ARGUMENT | s  | 'x' is missing
        {'id': 's', 'op': 'abs', 'input': {'x': 'x'}}                         | INVALID_ARGUMENT | s  | Did you mean 'inputs'
        {'id': 's', 'op': 'inv', 'inputs': {'a': 'x'}}                        | INVALID_ARGUMENT | s  | 'a'
        {'id': 's', 'op': 'sum', 'inputs': {'x': 'x'}, 'params': {'ttl': 1}}  | INVALID_ARGUMENT | s  | 'ttl'
        {'id': 's', 'op': 'fft', 'inputs': {'x': 'x'}, 'params': {'n': '$n'}} | INVALID_ARGUMENT | s  | 'n'
        {'id': 's', 'op': 'abs', 'inputs': {'x': [[1], 2]}}                   | INVALID_ARGUMENT | s  | ragged
        {'id': 's', 'op': 'abs', 'inputs': {'x': {'tensor': '../x'}}}         | INVALID_ARGUMENT | s  | not valid
        {'id': 'x', 'op': 'abs', 'inputs': {'x': 'x'}}                        | INVALID_ARGUMENT | x  | used twice
        {'id': 'a.b', 'op': 'abs', 'inputs': {'x': 'x'}}                      | INVALID_ARGUMENT | a.b | not valid
        {'op': 'abs', 'inputs': {'x': 'x'}}                                   | INVALID_ARGUMENT | #1 | 'id'
        {'id': 's', 'op': 'qr', 'inputs': {'a': [[1]]}}                       | INVALID_ARGUMENT |    | s.Q, s.R
        ``                                                                    | INVALID_ARGUMENT |    | at least one step
        """)
    void aProblemNamesItsStep(String steps, Code code, String step, String cause) {
        assertThat(assertProblem(() -> plan(steps), code, cause).step()).isEqualTo(step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'inputs': {'x': [1]}                       | JSON array
        'inputs': ['x', 'x']                       | used twice
        'inputs': [{'name': 'x', 'shape': [-2]}]   | -1 for any
        'inputs': [{'name': 'x', 'dtype': 'real'}] | dtype
        'params': {'timeout': 1}                   | option
        'outputs': {}                              | empty
        'outputs': [{'name': 'y'}]                 | 'from'
        'priority': 1                              | Unknown field
        """)
    void refusesSavedPipelines(String field, String cause) {
        assertProblem(
                () -> SavedPipelineReader.read(
                        "p", json("{" + field + ", 'steps': [{'id': 's', 'op': 'abs', 'inputs': {'x': 1}}]}")),
                Code.INVALID_ARGUMENT,
                cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'profile': true                           | 2          | true  |
            'params': {'profile': true}               | 2          | true  |
            'params': {'profile': 1}                  | '$profile' | false | 1
            'params': {'profile': 3}, 'profile': true | '$profile' | true  | 3
            """)
    void profileIsTheOptionUnlessThePipelineHasSuchAParameter(
            String fields, String factor, boolean isProfiled, String parameter) {
        JobRequest request = Requests.read(
                null,
                "",
                json("{" + fields + ", 'steps': [{'id': 's', 'op': 'abs', 'inputs': {'x': " + factor + "}}]}"));
        assertThat(request.options().isProfiled()).isEqualTo(isProfiled);
        assertThat(request.arguments().get("profile")).isEqualTo(parameter);
    }

    @Test
    void stepsHaveALimit() {
        assertThat(plan(chain("abs", PipelineDefinition.MAX_STEPS)).outputs()).hasSize(1);
        assertProblem(() -> plan(chain("abs", PipelineDefinition.MAX_STEPS + 1)), Code.TOO_LARGE, "10000 steps");
    }

    @Test
    void elementwiseStepsAndTheReductionAfterThemAreOneKernel() {
        Plan plan = plan("""
        {'id': 'd', 'op': 'subtract', 'inputs': {'a': 'x', 'b': [4, 5, 6]}},
        {'id': 'q', 'op': 'square', 'inputs': {'x': 'd'}},
        {'id': 'w', 'op': 'multiply', 'inputs': {'a': 'q', 'b': 0.5}},
        {'id': 't', 'op': 'sum', 'inputs': {'x': 'w'}}
        """);
        assertThat(plan.primitives()).singleElement().isInstanceOf(Primitive.Reduce.class);
    }

    @Test
    void aLongChainNeedsNoMoreMemoryThanAShortOne() {
        assertThat(new Layout(plan(chain("cumulative_sum", 50))).sizeBytes(256))
                .isEqualTo(new Layout(plan(chain("cumulative_sum", 5))).sizeBytes(256));
    }

    @Test
    void equalDocumentsShareAPlan() {
        assertThat(plan(chain("abs", 3)))
                .isSameAs(plan(chain("abs", 3).replace(" ", "")))
                .isNotSameAs(plan(chain("exp", 3)));
    }

    private static String chain(String op, int length) {
        return IntStream.range(0, length)
                .mapToObj(index -> "{'id': 's%d', 'op': '%s', 'inputs': {'x': '%s'}}"
                        .formatted(index, op, index == 0 ? "x" : "s" + (index - 1)))
                .collect(Collectors.joining(", "));
    }

    private Plan plan(String steps) {
        JobRequest request = Requests.read(null, "", json("{'inputs': {'x': [1, 2, 3]}, 'steps': [" + steps + "]}"));
        return planner.plan(request.linked().routine(), request.arguments(), request.inputTypes(_ -> null))
                .plan();
    }
}
