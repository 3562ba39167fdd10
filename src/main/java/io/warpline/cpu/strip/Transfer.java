package io.warpline.cpu.strip;

import io.warpline.cpu.runtime.Doubles;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Moves strips between a buffer and the registers of its elements' parts. Tensors are touched only here, and nearly always by bulk
 * copies: the JVM is slow to compile an access to a {@link MemorySegment}, and slow to run one until it has.
 */
final class Transfer {
    private final MemorySegment memory;
    private final int parts;
    private final int wordBytes;
    private final int capacity;

    /** By part. One that a kernel does not read has none. */
    private final @Nullable MemorySegment[] registers;

    private @Nullable Staging staging;

    Transfer(MemorySegment memory, DType dtype, int capacity) {
        this.memory = memory;
        this.parts = Doubles.partsOf(dtype);
        this.wordBytes = dtype.sizeBytes() / parts;
        this.capacity = capacity;
        this.registers = new MemorySegment[parts];
    }

    void connect(int part, Object register) {
        registers[part] = segmentOf(register);
    }

    static MemorySegment segmentOf(Object register) {
        return switch (register) {
            case float[] words -> MemorySegment.ofArray(words);
            case double[] words -> MemorySegment.ofArray(words);
            case byte[] words -> MemorySegment.ofArray(words);
            case short[] words -> MemorySegment.ofArray(words);
            case int[] words -> MemorySegment.ofArray(words);
            default -> MemorySegment.ofArray((long[]) register);
        };
    }

    void read(long base, Pattern pattern) {
        MemorySegment only = registers[0];
        if (only != null && isDirect(pattern)) {
            copyRuns(base, pattern, only, true);
            return;
        }
        Staging words = staging();
        if (pattern.runLength() == 1) {
            words.gather(memory, base, pattern.starts(), parts);
        } else {
            copyRuns(base, pattern, words.staged, true);
        }
        int[] places = pattern.places();
        for (int part = 0; part < parts; part++) {
            MemorySegment register = registers[part];
            if (register != null) {
                words.arrange(places, parts, part);
                for (int place = places.length - 1; place >= 0 && pattern.repeats() > 1; place--) {
                    words.spread(place, pattern.repeats());
                }
                MemorySegment.copy(words.arranged, 0, register, 0, (long) places.length * pattern.repeats() * wordBytes);
            }
        }
    }

    /** No two of a target's positions are one element. */
    void write(long base, Pattern pattern) {
        MemorySegment only = registers[0];
        if (only != null && isDirect(pattern)) {
            copyRuns(base, pattern, only, false);
            return;
        }
        Staging words = staging();
        int[] places = pattern.places();
        for (int part = 0; part < parts; part++) {
            MemorySegment register = registers[part];
            if (register != null) {
                MemorySegment.copy(register, 0, words.arranged, 0, (long) places.length * wordBytes);
                words.stage(places, parts, part);
            }
        }
        if (pattern.runLength() == 1) {
            words.scatter(memory, base, pattern.starts(), parts);
        } else {
            copyRuns(base, pattern, words.staged, false);
        }
    }

    private boolean isDirect(Pattern pattern) {
        return parts == 1 && pattern.isInOrder() && (pattern.runLength() > 1 || pattern.starts().length == 1);
    }

    private Staging staging() {
        if (staging == null) {
            staging = Staging.of(wordBytes, capacity, parts);
        }
        return staging;
    }

    private void copyRuns(long base, Pattern pattern, MemorySegment heap, boolean reads) {
        long elementBytes = (long) wordBytes * parts;
        long runBytes = pattern.runLength() * elementBytes;
        long[] starts = pattern.starts();
        for (int run = 0; run < starts.length; run++) {
            long address = (base + starts[run]) * elementBytes;
            if (reads) {
                MemorySegment.copy(memory, address, heap, run * runBytes, runBytes);
            } else {
                MemorySegment.copy(heap, run * runBytes, memory, address, runBytes);
            }
        }
    }
}
