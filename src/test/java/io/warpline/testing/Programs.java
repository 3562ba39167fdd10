package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.Integers;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.Literal;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** Pipelines in a short notation, a step on each line: {@code total = sum(x, 2) axis=1}. The last step gives the result, unless a line says {@code return a, b}. */
public final class Programs {
    private static final Pattern STEP = Pattern.compile("(\\w+) = (\\w+)\\((.*)\\)(.*)");
    private static final String RETURN = "return ";

    private Programs() {}

    /** Its inputs are {@code x}, {@code y} and {@code z}, as many as it has, and it has the parameter {@code gain}. */
    public static Pipeline parse(String text, int inputs) {
        List<String> lines = text.strip().lines().map(String::strip).toList();
        boolean returns = lines.getLast().startsWith(RETURN);
        List<PipelineDefinition.Step> steps = lines.subList(0, lines.size() - (returns ? 1 : 0)).stream()
                .map(Programs::step)
                .toList();
        List<String> results = returns
                ? List.of(lines.getLast().substring(RETURN.length()).split(", ", -1))
                : List.of(steps.getLast().id());
        return link(
                new PipelineDefinition(
                        "program",
                        "",
                        Stream.of("x", "y", "z")
                                .limit(inputs)
                                .map(name -> new PipelineDefinition.Input(name, null, null))
                                .toList(),
                        Map.of("gain", "1"),
                        steps,
                        results.stream()
                                .map(name -> new PipelineDefinition.Output(name.replace('.', '_'), name))
                                .toList(),
                        0,
                        Integers.GUARDED),
                steps.stream().<Routine>map(step -> Catalogue.find(step.op())).toList());
    }

    /** A loop of 100 trips over such steps, which carries all three inputs and returns them. */
    public static Pipeline repeated(String text, Map<String, String> next) {
        List<String> names = List.of("x", "y", "z");
        List<PipelineDefinition.Step> steps =
                text.lines().map(String::strip).map(Programs::step).toList();
        Map<String, PipelineDefinition.Argument> first = new LinkedHashMap<>();
        names.forEach(name -> first.put(name, new PipelineDefinition.Reference(name)));
        var loop = new PipelineDefinition.Step(
                "loop",
                PipelineDefinition.Step.LOOP,
                first,
                false,
                Map.of("trips", "100"),
                new PipelineDefinition.Body(steps, null, next));
        return link(
                new PipelineDefinition(
                        "program",
                        "",
                        names.stream()
                                .map(name -> new PipelineDefinition.Input(name, null, null))
                                .toList(),
                        Map.of(),
                        List.of(loop),
                        names.stream()
                                .map(name -> new PipelineDefinition.Output(name, "loop." + name))
                                .toList(),
                        0,
                        Integers.GUARDED),
                steps.stream().<Routine>map(step -> Catalogue.find(step.op())).toList());
    }

    /** Of float32. A shape that begins with {@code stored} is a stored tensor's. */
    public static List<InputType> inputs(String... shapes) {
        return Stream.of(shapes)
                .map(shape -> new InputType(
                        new TensorType(DType.FLOAT32, Tensors.shape(shape)), shape.startsWith("stored"), null))
                .toList();
    }

    private static PipelineDefinition.Step step(String line) {
        Matcher step = STEP.matcher(line);
        assertThat(step.matches()).as(line).isTrue();
        Operation operation = Catalogue.find(step.group(2));
        Map<String, PipelineDefinition.Argument> inputs = new LinkedHashMap<>();
        for (String given : step.group(3).split(", ", -1)) {
            inputs.put(
                    operation.inputAt(inputs.size()),
                    NumberUtils.isCreatable(given)
                            ? new PipelineDefinition.Scalar(Literal.parse(given))
                            : new PipelineDefinition.Reference(given));
        }
        return new PipelineDefinition.Step(
                step.group(1), step.group(2), inputs, false, Tensors.arguments(step.group(4)));
    }

    /** {@code callees} has the routine of each step. */
    public static Pipeline link(PipelineDefinition definition, List<? extends Routine> callees) {
        Pipeline.Builder pipeline = new Pipeline.Builder(definition);
        callees.forEach(pipeline::add);
        return pipeline.build();
    }
}
