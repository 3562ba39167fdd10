package io.warpline.cpu.strip;

import io.warpline.cpu.compile.Input;
import io.warpline.cpu.compile.Kernel;
import io.warpline.cpu.runtime.Apart;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thread's registers for a {@link Source}. It fills them from a strip of the operands, and runs the kernel. */
final class Reader {
    private interface Load {
        void read(long offset, Pattern pattern);
    }

    /** An input that follows an operand. It is read again only if that has moved, which a broadcast one often has not. */
    private static final class Follower {
        private final int operand;
        private final Load load;
        private long offset;
        private @Nullable Pattern pattern;

        Follower(int operand, Load load) {
            this.operand = operand;
            this.load = load;
        }

        void follow(Strip strip) {
            Pattern wanted = strip.pattern(operand);
            if (offset != strip.offset(operand) || !wanted.equals(pattern)) {
                offset = strip.offset(operand);
                pattern = wanted;
                Apart.run(() -> load.read(offset, wanted));
            }
        }
    }

    private final Kernel kernel;
    private final Object[] registers;
    private final Object[] results;
    private final List<Follower> followers = new ArrayList<>();
    private final Map<Integer, Object[]> words = new HashMap<>();

    Reader(Source source, Frame frame, int capacity) {
        this.kernel = source.kernel();
        this.registers = kernel.newRegisters(capacity);
        this.results = kernel.resultsIn(registers);
        for (int index = 0; index < kernel.inputs().size(); index++) {
            bind(kernel.inputs().get(index), registers[index], source, frame);
        }
    }

    /** The registers in which {@link #evaluate} leaves the kernel's results. */
    Object[] results() {
        return results;
    }

    void evaluate(Strip strip) {
        for (int index = 0; index < followers.size(); index++) {
            followers.get(index).follow(strip);
        }
        kernel.run(registers, strip.count());
    }

    private void bind(Input input, Object register, Source source, Frame frame) {
        switch (input) {
            case Input.Words(var _, int operand, int part) ->
                words.computeIfAbsent(operand, _ -> partsOf(operand, source, frame, register))[part] = register;
            case Input.Offsets(int operand) ->
                follow(operand, (offset, pattern) -> pattern.listOffsets(offset, (long[]) register));
            case Input.Argument(var _, int operand, int constant) -> {
                MemorySegment table = Segments.of(frame, source.operands().get(operand));
                long place = source.constants().get(constant).longValue();
                WordType<Object> type = WordType.of(register);
                follow(operand, (offset, _) -> type.load(table, offset + place, register, 0));
            }
            case Input.Constant(int constant) ->
                ((double[]) register)[0] = source.constants().get(constant);
            case Input.Memory(int operand) ->
                ((MemorySegment[]) register)[0] =
                        Segments.of(frame, source.operands().get(operand));
            case Input.Numbers _ -> throw new IllegalArgumentException("No operand holds " + input);
        }
    }

    /** A part that the kernel does not read keeps a register of its own. */
    private Object[] partsOf(int operand, Source source, Frame frame, Object register) {
        Buffer buffer = source.operands().get(operand);
        Object[] parts = new Object[Doubles.partsOf(buffer.dtype())];
        Arrays.fill(parts, parts.length == 1 ? register : Transfer.like(register, 1));
        follow(operand, new Transfer(frame, buffer, parts)::read);
        return parts;
    }

    private void follow(int operand, Load load) {
        followers.add(new Follower(operand, load));
    }
}
