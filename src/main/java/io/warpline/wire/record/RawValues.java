package io.warpline.wire.record;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Values that are packed elements, with each input at an offset of its own. */
final class RawValues implements ValueReader {
    private final List<InputLayout> inputs;

    RawValues(List<InputLayout> inputs) {
        this.inputs = inputs;
        for (InputLayout input : inputs) {
            try {
                input.requirePackable();
            } catch (Problem problem) {
                throw input.unreadable(problem);
            }
        }
    }

    @Override
    public void read(byte[] value, Found found) {
        MemorySegment bytes = MemorySegment.ofArray(value);
        for (InputLayout input : inputs) {
            try {
                found.put(input, input.unpack(bytes));
            } catch (Problem problem) {
                throw input.unreadable(problem);
            }
        }
    }
}
