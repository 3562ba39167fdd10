package io.warpline.cpu.strip;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The two arrays of words between which a {@link Transfer} reorders a strip: the staged elements, with all their parts, and one part of
 * each position. Java needs a copy of these loops for each size of word.
 */
abstract class Staging {
    final MemorySegment staged;
    final MemorySegment arranged;

    private Staging(MemorySegment staged, MemorySegment arranged) {
        this.staged = staged;
        this.arranged = arranged;
    }

    static Staging of(int wordBytes, int capacity, int parts) {
        return switch (wordBytes) {
            case Byte.BYTES -> new Bytes(new byte[capacity * parts], new byte[capacity]);
            case Short.BYTES -> new Shorts(new short[capacity * parts], new short[capacity]);
            case Integer.BYTES -> new Ints(new int[capacity * parts], new int[capacity]);
            default -> new Longs(new long[capacity * parts], new long[capacity]);
        };
    }

    /** Stages single elements. */
    final void gather(MemorySegment memory, long base, long[] offsets, int parts) {
        for (int word = 0; word < offsets.length * parts; word++) {
            load(memory, indexOf(word, base, offsets, parts), word);
        }
    }

    /** The reverse. */
    final void scatter(MemorySegment memory, long base, long[] offsets, int parts) {
        for (int word = 0; word < offsets.length * parts; word++) {
            store(memory, indexOf(word, base, offsets, parts), word);
        }
    }

    /** Gives each position one part of the staged element at its place. */
    abstract void arrange(int[] places, int parts, int part);

    /** The reverse. */
    abstract void stage(int[] places, int parts, int part);

    /** Repeats an arranged word over the positions that share it. Later words must have been spread already. */
    abstract void spread(int word, int times);

    abstract void load(MemorySegment memory, long index, int word);

    abstract void store(MemorySegment memory, long index, int word);

    /** There are one or two parts. */
    private static long indexOf(int word, long base, long[] offsets, int parts) {
        return (base + offsets[word >> (parts - 1)]) * parts + (word & (parts - 1));
    }

    private static final class Bytes extends Staging {
        private final byte[] elements;
        private final byte[] positions;

        Bytes(byte[] elements, byte[] positions) {
            super(MemorySegment.ofArray(elements), MemorySegment.ofArray(positions));
            this.elements = elements;
            this.positions = positions;
        }

        @Override
        void arrange(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                positions[index] = elements[places[index] * parts + part];
            }
        }

        @Override
        void stage(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                elements[places[index] * parts + part] = positions[index];
            }
        }

        @Override
        void spread(int word, int times) {
            Arrays.fill(positions, word * times, (word + 1) * times, positions[word]);
        }

        @Override
        void load(MemorySegment memory, long index, int word) {
            elements[word] = memory.getAtIndex(JAVA_BYTE, index);
        }

        @Override
        void store(MemorySegment memory, long index, int word) {
            memory.setAtIndex(JAVA_BYTE, index, elements[word]);
        }
    }

    private static final class Shorts extends Staging {
        private final short[] elements;
        private final short[] positions;

        Shorts(short[] elements, short[] positions) {
            super(MemorySegment.ofArray(elements), MemorySegment.ofArray(positions));
            this.elements = elements;
            this.positions = positions;
        }

        @Override
        void arrange(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                positions[index] = elements[places[index] * parts + part];
            }
        }

        @Override
        void stage(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                elements[places[index] * parts + part] = positions[index];
            }
        }

        @Override
        void spread(int word, int times) {
            Arrays.fill(positions, word * times, (word + 1) * times, positions[word]);
        }

        @Override
        void load(MemorySegment memory, long index, int word) {
            elements[word] = memory.getAtIndex(JAVA_SHORT_UNALIGNED, index);
        }

        @Override
        void store(MemorySegment memory, long index, int word) {
            memory.setAtIndex(JAVA_SHORT_UNALIGNED, index, elements[word]);
        }
    }

    private static final class Ints extends Staging {
        private final int[] elements;
        private final int[] positions;

        Ints(int[] elements, int[] positions) {
            super(MemorySegment.ofArray(elements), MemorySegment.ofArray(positions));
            this.elements = elements;
            this.positions = positions;
        }

        @Override
        void arrange(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                positions[index] = elements[places[index] * parts + part];
            }
        }

        @Override
        void stage(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                elements[places[index] * parts + part] = positions[index];
            }
        }

        @Override
        void spread(int word, int times) {
            Arrays.fill(positions, word * times, (word + 1) * times, positions[word]);
        }

        @Override
        void load(MemorySegment memory, long index, int word) {
            elements[word] = memory.getAtIndex(JAVA_INT_UNALIGNED, index);
        }

        @Override
        void store(MemorySegment memory, long index, int word) {
            memory.setAtIndex(JAVA_INT_UNALIGNED, index, elements[word]);
        }
    }

    private static final class Longs extends Staging {
        private final long[] elements;
        private final long[] positions;

        Longs(long[] elements, long[] positions) {
            super(MemorySegment.ofArray(elements), MemorySegment.ofArray(positions));
            this.elements = elements;
            this.positions = positions;
        }

        @Override
        void arrange(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                positions[index] = elements[places[index] * parts + part];
            }
        }

        @Override
        void stage(int[] places, int parts, int part) {
            for (int index = 0; index < places.length; index++) {
                elements[places[index] * parts + part] = positions[index];
            }
        }

        @Override
        void spread(int word, int times) {
            Arrays.fill(positions, word * times, (word + 1) * times, positions[word]);
        }

        @Override
        void load(MemorySegment memory, long index, int word) {
            elements[word] = memory.getAtIndex(JAVA_LONG_UNALIGNED, index);
        }

        @Override
        void store(MemorySegment memory, long index, int word) {
            memory.setAtIndex(JAVA_LONG_UNALIGNED, index, elements[word]);
        }
    }
}
