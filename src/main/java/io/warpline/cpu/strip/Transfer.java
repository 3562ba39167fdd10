package io.warpline.cpu.strip;

import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Moves strips between a buffer and the registers of its elements' parts. Tensors are touched only here, and nearly always by bulk
 * copies: the JVM is slow to compile an access to a {@link MemorySegment}, and slow to run one until it has.
 */
final class Transfer {
    private final MemorySegment memory;
    private final int parts;
    private final Object example;
    private final WordType<Object> type;
    private final ValueLayout layout;
    private final long elementBytes;

    /** By part. One that a kernel does not read has none. */
    private final @Nullable Object[] registers;

    private @Nullable Object staged;

    /** For registers of the type and the length of {@code example}. */
    Transfer(Frame frame, Buffer buffer, Object example) {
        this.memory = Segments.of(frame, buffer);
        this.parts = Doubles.partsOf(buffer.dtype());
        this.example = example;
        this.type = WordType.of(example);
        this.layout = type.layout();
        this.elementBytes = buffer.dtype().sizeBytes();
        this.registers = new Object[parts];
    }

    void connect(int part, Object register) {
        registers[part] = register;
    }

    void read(long base, Pattern pattern) {
        Object only = registers[0];
        if (only != null && parts == 1 && pattern.isInOrder()) {
            load(base, pattern, only);
            return;
        }
        Object words = staged();
        load(base, pattern, words);
        int[] places = pattern.places();
        for (int part = 0; part < parts; part++) {
            Object register = registers[part];
            if (register != null) {
                type.arrange(words, places, parts, part, register);
                for (int place = places.length - 1; place >= 0 && pattern.repeats() > 1; place--) {
                    type.spread(register, place, pattern.repeats());
                }
            }
        }
    }

    /** No two of a target's positions are one element. */
    void write(long base, Pattern pattern) {
        Object only = registers[0];
        if (only != null && parts == 1 && pattern.isInOrder()) {
            store(only, base, pattern);
            return;
        }
        Object words = staged();
        for (int part = 0; part < parts; part++) {
            Object register = registers[part];
            if (register != null) {
                type.stage(register, pattern.places(), parts, part, words);
            }
        }
        store(words, base, pattern);
    }

    private Object staged() {
        if (staged == null) {
            staged = Array.newInstance(example.getClass().componentType(), Array.getLength(example) * parts);
        }
        return staged;
    }

    private void load(long base, Pattern pattern, Object words) {
        long[] starts = pattern.starts();
        int length = pattern.runLength() * parts;
        if (pattern.runLength() == 1) {
            gather(base, starts, words);
            return;
        }
        for (int run = 0; run < starts.length; run++) {
            MemorySegment.copy(memory, layout, (base + starts[run]) * elementBytes, words, run * length, length);
        }
    }

    private void store(Object words, long base, Pattern pattern) {
        long[] starts = pattern.starts();
        int length = pattern.runLength() * parts;
        if (pattern.runLength() == 1) {
            scatter(words, base, starts);
            return;
        }
        for (int run = 0; run < starts.length; run++) {
            MemorySegment.copy(words, run * length, memory, layout, (base + starts[run]) * elementBytes, length);
        }
    }

    private void gather(long base, long[] offsets, Object words) {
        for (int word = 0; word < offsets.length * parts; word++) {
            type.load(memory, indexOf(word, base, offsets), words, word);
        }
    }

    private void scatter(Object words, long base, long[] offsets) {
        for (int word = 0; word < offsets.length * parts; word++) {
            type.store(words, word, memory, indexOf(word, base, offsets));
        }
    }

    /** There are one or two parts. */
    private long indexOf(int word, long base, long[] offsets) {
        return (base + offsets[word >> (parts - 1)]) * parts + (word & (parts - 1));
    }
}
