package io.warpline.wire.record;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.warpline.job.EncodedTensor;
import io.warpline.job.NamedInput;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import io.warpline.stream.RecordInput;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.wire.npy.BigEndian;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a stream and its pipeline say of one input. It gives what a record holds that dtype and shape. */
final class InputLayout {
    private static final long ANY = -1;

    private final int index;
    private final RecordInput input;
    private final @Nullable DType dtype;
    private final boolean hasShape;
    private final List<Long> lengths;

    /** The shape with 1 for each length that is not given. */
    private final Shape unit;

    private final int unknownCount;
    private final int unknownAxis;

    /** How far all the inputs that are packed in its field reach. */
    private final long usedBytes;

    private InputLayout(int index, RecordInput input, PipelineDefinition.@Nullable Input declared, long usedBytes) {
        this.usedBytes = usedBytes;
        List<Long> shape = input.shape() != null || declared == null ? input.shape() : declared.shape();
        this.index = index;
        this.input = input;
        this.dtype = input.dtype() != null || declared == null ? input.dtype() : declared.dtype();
        this.hasShape = shape != null;
        this.lengths = requireNonNullElse(shape, List.of(ANY));
        this.unit = Shape.of(lengths.stream().mapToLong(Math::abs).toArray());
        this.unknownCount = Collections.frequency(lengths, ANY);
        this.unknownAxis = lengths.indexOf(ANY);
    }

    /** In the order of a stream's inputs. */
    static List<InputLayout> allOf(List<RecordInput> inputs, List<PipelineDefinition.Input> declared) {
        Map<String, PipelineDefinition.Input> byName =
                declared.stream().collect(Collectors.toMap(PipelineDefinition.Input::name, input -> input));
        Map<String, Long> ends = new HashMap<>();
        for (RecordInput input : inputs) {
            TensorType type = new InputLayout(0, input, byName.get(input.name()), 0).fixedType();
            ends.merge(
                    input.field(),
                    input.isTimestamp() ? 0 : type == null ? Long.MAX_VALUE : input.offset() + type.sizeBytes(),
                    Math::max);
        }
        return IntStream.range(0, inputs.size())
                .mapToObj(index -> new InputLayout(
                        index,
                        inputs.get(index),
                        byName.get(inputs.get(index).name()),
                        requireNonNull(ends.get(inputs.get(index).field()))))
                .toList();
    }

    /** Its place among the stream's inputs. */
    int index() {
        return index;
    }

    String name() {
        return input.name();
    }

    String field() {
        return input.field();
    }

    boolean isTimestamp() {
        return input.isTimestamp();
    }

    @Nullable
    DType dtype() {
        return dtype;
    }

    /** Null unless the dtype and every length are given. */
    @Nullable
    TensorType fixedType() {
        return dtype == null || unknownCount > 0 ? null : new TensorType(dtype, unit);
    }

    /** Its type where the record has one number. */
    TensorType typeOfLone(DType element) {
        try {
            return new TensorType(element, hasShape ? reshape(Shape.of()) : Shape.of());
        } catch (Problem problem) {
            throw unreadable(problem);
        }
    }

    Problem unreadable(Problem cause) {
        return NamedInput.unreadable(name(), cause);
    }

    /** Checks that enough is known to read packed elements, and returns their dtype. */
    DType requirePackable() {
        if (dtype == null) {
            throw Problem.invalid("Packed bytes do not say what they hold. Give the input a 'dtype'.");
        }
        requireCountable();
        return dtype;
    }

    /** The tensor whose elements lie side by side in {@code bytes}, which stay as they are. */
    EncodedTensor unpack(MemorySegment bytes) {
        DType element = requirePackable();
        long restBytes = bytes.byteSize() - input.offset();
        long unitBytes = unit.elementCount() * element.sizeBytes();
        if (restBytes < (unknownCount == 0 ? unitBytes : 0)) {
            throw Problem.malformed(
                    "It is cut short: %s of shape %s at offset %d needs %d bytes, but there are %d.",
                    element.label(), lengths, input.offset(), input.offset() + unitBytes, bytes.byteSize());
        }
        if (bytes.byteSize() > usedBytes) {
            throw Problem.malformed(
                    "It is too long: the inputs take %d bytes, but there are %d.", usedBytes, bytes.byteSize());
        }
        if (unknownCount > 0 && restBytes % unitBytes != 0) {
            throw Problem.malformed(
                    "It has %d bytes from offset %d, but %s of shape %s takes a multiple of %d.",
                    restBytes, input.offset(), element.label(), lengths, unitBytes);
        }
        TensorType type =
                new TensorType(element, unknownCount == 0 ? unit : unit.with(unknownAxis, restBytes / unitBytes));
        MemorySegment data = bytes.asSlice(input.offset(), type.sizeBytes()).asReadOnly();
        return new EncodedTensor(type, null, (_, allocator) -> load(element, data, allocator));
    }

    /** Checks a tensor that came with a shape of its own. Flat data takes the input's shape. */
    EncodedTensor fit(EncodedTensor tensor) {
        TensorType type = tensor.type();
        if (dtype != null && dtype != type.dtype()) {
            throw Problem.invalid(
                    "It must be %s, but is %s.", dtype.label(), type.dtype().label());
        }
        return !hasShape || allows(type.shape())
                ? tensor
                : new EncodedTensor(
                        new TensorType(type.dtype(), reshape(type.shape())), tensor.digits(), tensor.loader());
    }

    private boolean allows(Shape shape) {
        if (shape.rank() != lengths.size()) {
            return false;
        }
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (lengths.get(axis) != ANY && lengths.get(axis) != shape.length(axis)) {
                return false;
            }
        }
        return true;
    }

    private Shape reshape(Shape given) {
        long count = given.elementCount();
        if (given.rank() <= 1) {
            requireCountable();
            if (unknownCount == 0 && count == unit.elementCount()) {
                return unit;
            }
            if (unknownCount == 1 && count % unit.elementCount() == 0) {
                return unit.with(unknownAxis, count / unit.elementCount());
            }
        }
        throw Problem.invalid("Its shape must be %s, but its data has shape %s.", lengths, given);
    }

    private void requireCountable() {
        if (unknownCount > 1 || (unknownCount == 1 && unit.elementCount() == 0)) {
            throw Problem.invalid(
                    "The pipeline's shape for it, %s, does not follow from a count of elements. Give the input a 'shape'.",
                    lengths);
        }
    }

    private MemorySegment load(DType element, MemorySegment data, Allocator allocator) {
        if (element == DType.BOOL) {
            MemorySegment target = allocator.allocate(data.byteSize());
            for (long at = 0; at < data.byteSize(); at++) {
                target.set(JAVA_BYTE, at, (byte) (data.get(JAVA_BYTE, at) == 0 ? 0 : 1));
            }
            return target;
        }
        return input.isBigEndian() ? BigEndian.toLittle(element, data, allocator.allocate(data.byteSize())) : data;
    }
}
