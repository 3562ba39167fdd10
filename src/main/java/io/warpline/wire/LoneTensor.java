package io.warpline.wire;

import io.warpline.job.EncodedTensor;
import io.warpline.job.InputSink;
import io.warpline.job.JobInput;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.JsonTensorReader;
import io.warpline.wire.npy.NpyReader;
import io.warpline.wire.npy.NpzReader;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A body or a file that is one tensor. Its elements are not decoded until {@link #load}. */
public final class LoneTensor {
    private final EncodedTensor tensor;

    private LoneTensor(EncodedTensor tensor) {
        this.tensor = tensor;
    }

    /** It borrows {@code body}, and may overwrite it. */
    public static LoneTensor read(ResolvedHeaders resolved, MemorySegment body) {
        if (body.byteSize() == 0) {
            throw Problem.malformed("The body is empty. Send the tensor as one of: %s.", Format.list(Format.RESPONSES));
        }
        return switch (resolved.formatOf(body)) {
            case NPY -> of(() -> NpyReader.readOne(body));
            case JSON -> of(() -> JsonSource.read(body, JsonTensorReader.SEND_TENSORS, JsonTensorReader::describe));
            case NPZ -> of(() -> onlyEntryOf(body));
            case MULTIPART ->
                throw Problem.of(
                        Code.UNSUPPORTED_FORMAT,
                        "A tensor is not sent in a form. Send it as the body, in one of: %s.",
                        Format.list(Format.RESPONSES));
        };
    }

    public TensorType type() {
        return tensor.type();
    }

    /** Call it once. The result may lie in the body. */
    public Tensor load(Allocator allocator) {
        return new Tensor(type(), reading(() -> tensor.loader().load(type().dtype(), allocator)));
    }

    private static LoneTensor of(Supplier<JobInput> description) {
        if (reading(description) instanceof EncodedTensor tensor) {
            return new LoneTensor(tensor);
        }
        throw Problem.invalid("The body names a stored tensor. Send the data.");
    }

    private static JobInput onlyEntryOf(MemorySegment archive) {
        List<JobInput> entries = new ArrayList<>();
        NpzReader.readInputs(archive, new InputSink() {
            @Override
            public String inputAt(int position) {
                return "";
            }

            @Override
            public <E extends Exception> void input(String name, Description<E> description) throws E {
                if (!entries.isEmpty()) {
                    throw Problem.invalid("The archive has several entries. Store each under a name of its own.");
                }
                entries.add(description.read());
            }
        });
        if (entries.isEmpty()) {
            throw Problem.invalid("The archive is empty.");
        }
        return entries.getFirst();
    }

    private static <T> T reading(Supplier<T> work) {
        try {
            return work.get();
        } catch (Problem problem) {
            throw Problem.of(problem.code(), "The tensor cannot be read. %s", problem.detail());
        }
    }
}
