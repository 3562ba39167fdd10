package io.warpline.service.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.engine.schedule.Failures;
import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Routine;
import io.warpline.pipeline.Calls;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.admission.StackedJobs;
import io.warpline.stream.RecordInput;
import io.warpline.stream.StateShape;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.record.DecodedRecord;
import io.warpline.wire.record.RecordReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream with its pipeline: it makes a job of a record and its key's state, and results and the next state of that job's outputs. Any thread may use it. */
public final class BoundStream {
    /** A record as a job. {@code inputs} are in the pipeline's order. */
    record Call(
            RecordRun run,
            DecodedRecord decoded,
            List<EncodedTensor> inputs,
            List<InputType> types,
            JobRequest request) {}

    final Launcher launcher;
    final LinkedRoutine linked;
    private final StreamDefinition definition;
    private final long maxBytes;
    private final RecordReader reader;
    private final KeyState keyState;
    private final List<BoundState> state;
    private final List<BoundSink> sinks;

    /** A job whose inputs are yet to be filled in. */
    private final JobRequest blank;

    /** Where each of the record's inputs, and then each state, lies among the pipeline's. */
    private final int[] positions;

    /** Throws a {@link Problem} if the names in the stream do not fit its pipeline. {@code declared} is empty for a built-in operation. */
    BoundStream(
            StreamDefinition definition,
            LinkedRoutine linked,
            List<PipelineDefinition.Input> declared,
            Launcher launcher,
            StreamOptions options) {
        List<String> stateNames =
                definition.state().stream().map(StreamDefinition.State::name).toList();
        List<String> names = Stream.concat(definition.inputs().stream().map(RecordInput::name), stateNames.stream())
                .toList();
        this.definition = definition;
        this.linked = linked;
        this.launcher = launcher;
        this.maxBytes = options.maxResultBytes();
        this.blank = blankJob(linked, definition.params(), names);
        Routine routine = blank.linked().routine();
        this.positions = names.stream()
                .map(routine::inputNamed)
                .mapToInt(routine.inputs()::indexOf)
                .toArray();
        List<String> outputs = new Calls(routine, blank.arguments())
                .results().stream().map(Calls.Result::name).toList();
        definition.state().forEach(each -> Names.matchExactly("output", each.next(), outputs));
        this.sinks = definition.sinks().stream()
                .map(sink -> new BoundSink(definition, sink, outputs))
                .toList();
        this.state = definition.state().stream()
                .map(each -> BoundState.of(each, declarationOf(each.name(), declared), maxBytes))
                .toList();
        definition.inputs().forEach(input -> requireDtype(input, declarationOf(input.name(), declared)));
        this.keyState = new KeyState(stateNames);
        this.reader = RecordReader.of(definition, declared, options.schemas());
    }

    public StreamDefinition definition() {
        return definition;
    }

    StateShape stateShape() {
        Map<String, String> initial = new LinkedHashMap<>();
        for (BoundState each : state) {
            TensorType type = each.initial().type();
            initial.put(
                    each.state().name(),
                    StateShape.describe(
                            Objects.requireNonNullElse(each.declared().dtype(), type.dtype()), type.shape()));
        }
        return new StateShape(definition.source().topic(), initial);
    }

    /** If the types of all inputs are known, throws the {@link Problem} that a key's first record would have. It may block. */
    void check() {
        List<EncodedTensor> inputs = new ArrayList<>();
        for (TensorType type : reader.knownTypes()) {
            if (type == null) {
                return;
            }
            inputs.add(EncodedTensor.withoutData(type));
        }
        BoundPlan plan;
        try {
            plan = launcher.plan(blank.withInputs(inOrder(inputs, null)));
        } catch (Problem problem) {
            // A stored tensor may be saved later.
            if (problem.code() == Code.NOT_FOUND) {
                return;
            }
            throw problem;
        }
        sinks.forEach(sink -> sink.requireCondition(plan, Code.INVALID_ARGUMENT));
        for (BoundState each : state) {
            int position = plan.outputNames().indexOf(each.state().next());
            if (!plan.trueLengths().covers(position)) {
                each.requireFit(plan.leastTypeOf(position));
            }
        }
    }

    /** Null if the record is refused. Throws a {@link Problem} that is not its fault. */
    @Nullable
    Call read(RecordRun run) {
        DecodedRecord decoded;
        try {
            decoded = reader.read(requireNonNull(run.value), run.timestampMillis);
        } catch (RuntimeException e) {
            Problem problem = Failures.problemOf(e);
            if (problem.code().isRetryable()) {
                throw problem;
            }
            run.refuse(problem);
            return null;
        }
        List<EncodedTensor> inputs = inOrder(decoded.inputs(), hasExpired(run) ? null : run.state);
        List<InputType> types = new ArrayList<>(inputs.size());
        inputs.forEach(input -> types.add(new InputType(input.type(), false, input.digits())));
        return new Call(run, decoded, inputs, types, blank.withInputs(inputs));
    }

    /** Leaves each record of a launch with its results or its problem. {@code hasRoomAfter} hears the bytes of each, and can stop it early. */
    void finish(List<Call> calls, BoundPlan plan, StackedJobs stack, LongPredicate hasRoomAfter) {
        // The mistake is the stream's, so it must stop the stream and refuse no record.
        sinks.forEach(sink -> sink.requireCondition(plan, Code.CONFLICT));
        Map<String, Integer> places = new HashMap<>();
        plan.outputNames().forEach(name -> places.put(name, places.size()));

        for (int row = 0; row < calls.size(); row++) {
            Call call = calls.get(row);
            try {
                List<Tensor> outputs = stack.outputsOf(row);
                finish(call, name -> outputs.get(requireNonNull(places.get(name))));
                if (!hasRoomAfter.test(call.run().sizeBytes())) {
                    return;
                }
            } catch (Problem problem) {
                call.run().refuse(problem);
            }
        }
    }

    private void finish(Call call, Function<String, Tensor> outputNamed) {
        List<Tensor> next = new ArrayList<>(state.size());
        for (BoundState each : state) {
            Tensor tensor = outputNamed.apply(each.state().next());
            each.requireFit(tensor.type());
            each.requireFinite(call.inputs().get(positions[definition.inputs().size() + next.size()]), tensor);
            next.add(tensor);
        }
        byte[] @Nullable [] results = new byte[sinks.size()][];
        for (int sink = 0; sink < results.length; sink++) {
            results[sink] = sinks.get(sink).write(outputNamed, call.decoded(), maxBytes);
        }
        call.run().succeed(results, state.isEmpty() ? null : keyState.write(next, call.run().clockMillis, maxBytes));
    }

    /** Idle keys are dropped only now and then, which must make no difference to a result. */
    private boolean hasExpired(RecordRun run) {
        Duration ttl = definition.stateTtl();
        return ttl != null && run.state != null && KeyState.clockOf(run.state) < run.clockMillis - ttl.toMillis();
    }

    private List<EncodedTensor> inOrder(List<EncodedTensor> ofRecord, byte @Nullable [] ofKey) {
        EncodedTensor[] inputs = new EncodedTensor[positions.length];
        for (int index = 0; index < ofRecord.size(); index++) {
            inputs[positions[index]] = ofRecord.get(index);
        }
        @Nullable Tensor[] kept = ofKey == null ? new Tensor[state.size()] : keyState.read(ofKey);
        for (int index = 0; index < kept.length; index++) {
            inputs[positions[ofRecord.size() + index]] = state.get(index).inputOf(kept[index]);
        }
        return Arrays.asList(inputs);
    }

    private static JobRequest blankJob(LinkedRoutine linked, Map<String, String> params, List<String> names) {
        JobBuilder builder = new JobBuilder(linked, params, _ -> linked);
        names.forEach(name ->
                builder.input(name, () -> EncodedTensor.withoutData(new TensorType(DType.FLOAT64, Shape.of()))));
        Routine routine = linked.routine().taking(names);
        List<String> given = names.stream().map(routine::inputNamed).toList();
        for (String input : routine.inputs()) {
            if (!given.contains(input)) {
                throw Problem.invalid(
                        "The input '%s' of %s is not bound. Name it in 'inputs' or in 'state'.", input, routine.name());
            }
        }
        JobRequest job = builder.finish();
        JobOptions options = job.options();
        if (options.timeout().isPresent() || options.keeping().isPresent() || options.isProfiled()) {
            throw Problem.invalid("A stream cannot have the options 'timeout', 'store' or 'profile'.");
        }
        return job;
    }

    private static void requireDtype(RecordInput input, PipelineDefinition.Input declared) {
        DType given = input.dtype();
        DType wanted = declared.dtype();
        if (given != null && wanted != null && given != wanted) {
            throw Problem.invalid(
                    "The stream reads the input '%s' as %s, but the pipeline declares it as %s. Make them agree, and convert it in the pipeline.",
                    input.name(), given.label(), wanted.label());
        }
    }

    private static PipelineDefinition.Input declarationOf(String name, List<PipelineDefinition.Input> declared) {
        return declared.stream()
                .filter(input -> input.name().equals(name))
                .findAny()
                .orElse(new PipelineDefinition.Input(name, null, null));
    }
}
