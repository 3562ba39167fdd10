package io.warpline.wire.record;

import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import io.warpline.wire.npy.NpyReader;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values that are .npy files, back to back: one for each input, in the pipeline's order. */
final class NpyValues implements ValueReader {
    private final List<InputLayout> inputs;

    NpyValues(List<InputLayout> inputs, List<String> order) {
        this.inputs = inputs.stream()
                .sorted(Comparator.comparingInt(input -> order.indexOf(input.name())))
                .toList();
    }

    @Override
    public void read(byte[] value, Found found) {
        NpyReader files = new NpyReader(MemorySegment.ofArray(value).asReadOnly());
        for (InputLayout input : inputs) {
            try {
                if (files.remainingBytes() == 0) {
                    throw Problem.malformed("The record ends before its .npy file. Write one for each input.");
                }
                found.put(input, input.fit(files.next()));
            } catch (Problem problem) {
                throw input.unreadable(problem);
            }
        }
        if (!inputs.isEmpty() && files.remainingBytes() > 0) {
            throw Problem.malformed(
                    "%d bytes follow the .npy file of the last input, '%s'.",
                    files.remainingBytes(), inputs.getLast().name());
        }
    }

    /** A file with several axes may have them in either order. */
    @Override
    public @Nullable TensorType knownType(InputLayout input) {
        TensorType type = input.fixedType();
        return type == null || type.shape().rank() > 1 ? null : type;
    }
}
