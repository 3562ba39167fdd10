package io.warpline.cuda.codegen.code;

import io.warpline.cuda.compile.KernelName;
import io.warpline.plan.Axis;
import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;
import java.util.ArrayList;
import java.util.List;

/** What a launch gives a kernel: arrays, in each of which a loop nest finds the item, and numbers. */
public final class Parameters {
    private final List<View> starts = new ArrayList<>();
    private final List<String> declarations = new ArrayList<>();
    private final List<String> arguments = new ArrayList<>();
    private final List<Long> numbers = new ArrayList<>();

    /** The pointer to the item in an array or, without a buffer, its int64 offset. */
    public Value array(Buffer buffer, long origin, List<Axis> items, boolean isWritten) {
        int place = starts.size();
        String pointer = (isWritten ? "" : "const ") + KernelName.spell(buffer.dtype()) + "*";
        boolean isOffset = buffer.equals(Buffer.NONE);
        starts.add(new View(buffer, origin, items));
        declarations.add((isOffset ? "int64" : pointer + " __restrict__") + " a" + place);
        arguments.add(
                (isOffset ? "" : "static_cast<" + pointer + ">(arrays[" + place + "]) + ") + "offsets[" + place + "]");
        return new Value("a" + place, 2, 0, null);
    }

    /** An int64. */
    public Value number(long number) {
        numbers.add(number);
        return Value.literal("numbers[" + (numbers.size() - 1) + "]");
    }

    public List<Buffer> buffers() {
        return starts.stream().map(View::buffer).toList();
    }

    /** C++ has no empty arrays. */
    public List<Long> numbers() {
        return numbers.isEmpty() ? List.of(0L) : List.copyOf(numbers);
    }

    public LoopNest nest() {
        return LoopNest.overJobs(starts.toArray(View[]::new));
    }

    /** A function with this body, and the {@code start} that {@code fused.cu} calls. Only as parameters are pointers known not to alias. */
    public String define(String body) {
        return """
                static constexpr int ARRAYS = %d, NUMBERS = %d;
                static __device__ __forceinline__ void run(bool active, const int64* numbers, %s) {
                %s}
                static __device__ __forceinline__ void start(bool active, void* const* arrays, const int64* offsets, const int64* numbers) {
                run(active, numbers, %s);
                }
                """.formatted(
                starts.size(), numbers().size(), String.join(", ", declarations), body, String.join(", ", arguments));
    }
}
