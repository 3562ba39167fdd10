package io.warpline.cpu.strip;

import io.warpline.cpu.runtime.Apart;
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
    private final WordType<Object> type;
    private final ValueLayout layout;
    private final long elementBytes;

    private final Object[] registers;

    private @Nullable Object staged;

    /** There is a register for each part. */
    Transfer(Frame frame, Buffer buffer, Object[] registers) {
        this.memory = Segments.of(frame, buffer);
        this.parts = registers.length;
        this.type = WordType.of(registers[0]);
        this.layout = type.layout();
        this.elementBytes = buffer.dtype().sizeBytes();
        this.registers = registers;
    }

    void read(long base, Pattern pattern) {
        if (parts == 1 && pattern.isInOrder()) {
            load(base, pattern, registers[0]);
            return;
        }
        load(base, pattern, staged());
        int[] places = pattern.isInOrder() ? null : pattern.places();
        int count = places == null ? pattern.stagedCount() : places.length;
        if (parts == 1) {
            Apart.run(() -> type.arrange(staged(), pattern.places(), registers[0]));
        } else {
            Apart.run(() -> paired().split(staged(), places, count, registers[0], registers[1]));
        }
        for (int part = 0; part < parts && pattern.repeats() > 1; part++) {
            spread(registers[part], count, pattern.repeats());
        }
    }

    /** No two of a target's positions are one element. */
    void write(long base, Pattern pattern) {
        if (parts == 2) {
            int[] places = pattern.isInOrder() ? null : pattern.places();
            Apart.run(() -> paired().join(registers[0], registers[1], places, pattern.stagedCount(), staged()));
        } else if (!pattern.isInOrder()) {
            Apart.run(() -> type.stage(registers[0], pattern.places(), staged()));
        }
        store(parts == 1 && pattern.isInOrder() ? registers[0] : staged(), base, pattern);
    }

    /** A new array of a register's type. */
    static Object like(Object register, int times) {
        return Array.newInstance(register.getClass().componentType(), Array.getLength(register) * times);
    }

    private WordType.Paired<Object> paired() {
        return (WordType.Paired<Object>) type;
    }

    private Object staged() {
        if (staged == null) {
            staged = like(registers[0], parts);
        }
        return staged;
    }

    private void spread(Object register, int count, int times) {
        for (int word = count - 1; word >= 0; word--) {
            type.spread(register, word, times);
        }
    }

    private void load(long base, Pattern pattern, Object words) {
        long[] starts = pattern.starts();
        int length = pattern.runLength() * parts;
        if (pattern.runLength() == 1) {
            gather(base, starts, words);
            return;
        }
        for (int run = 0; run < starts.length; run++) {
            Segments.read(memory, layout, (base + starts[run]) * elementBytes, words, run * length, length);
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
            Segments.write(words, run * length, memory, layout, (base + starts[run]) * elementBytes, length);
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
