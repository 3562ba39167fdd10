package io.warpline.wire.record;

import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a stream's inputs and copied fields out of its records. Any number of threads may share it. */
public final class RecordReader {
    private final List<InputLayout> inputs;
    private final int copyCount;
    private final ValueReader values;
    private final List<Timestamp> timestamps = new ArrayList<>();
    private final List<@Nullable TensorType> knownTypes = new ArrayList<>();

    private RecordReader(List<InputLayout> inputs, int copyCount, ValueReader values) {
        this.inputs = inputs;
        this.copyCount = copyCount;
        this.values = values;
        for (InputLayout input : inputs) {
            if (input.isTimestamp()) {
                timestamps.add(new Timestamp(input));
                knownTypes.add(timestamps.getLast().type());
            } else {
                knownTypes.add(values.knownType(input));
            }
        }
    }

    /**
     * Makes the reader, unless no record could be read.
     *
     * @param declared the pipeline's inputs, which supply a dtype or a shape that the stream does not give
     */
    public static RecordReader of(
            StreamDefinition stream, List<PipelineDefinition.Input> declared, @Nullable SchemaRegistry registry) {
        List<String> names =
                declared.stream().map(PipelineDefinition.Input::name).toList();
        List<InputLayout> inputs = InputLayout.allOf(stream.inputs(), declared);
        List<InputLayout> inValue =
                inputs.stream().filter(input -> !input.isTimestamp()).toList();
        List<String> copied = stream.copiedFields();
        ValueReader values = switch (stream.source().format()) {
            case JSON -> new JsonValues(FieldTree.of(inValue, copied));
            case RAW -> new RawValues(inValue);
            case NPY -> new NpyValues(inValue, names);
            case AVRO -> AvroValues.of(stream.source().schema(), registry, inValue, copied);
        };
        return new RecordReader(inputs, copied.size(), values);
    }

    /**
     * Reads one record. Its tensors keep {@code value}, and never change it. A number that its dtype cannot hold is
     * found only when it is loaded, with a problem that leaves the naming of the input to its caller.
     *
     * @throws Problem that is retryable if the schema registry is down, and otherwise the record's fault
     */
    public DecodedRecord read(byte[] value, long timestampMillis) {
        Found found = new Found(inputs.size(), copyCount);
        values.read(value, found);
        for (Timestamp timestamp : timestamps) {
            timestamp.read(timestampMillis, found);
        }
        return found.finish(inputs);
    }

    /** For each of the stream's inputs, its type if every record must have that one. */
    public List<@Nullable TensorType> knownTypes() {
        return Collections.unmodifiableList(knownTypes);
    }
}
