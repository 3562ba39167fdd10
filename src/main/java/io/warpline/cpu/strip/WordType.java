package io.warpline.cpu.strip;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Transfer} does to single words of registers. Java needs a copy of it for each type of array.
 *
 * @param <A> the type of array
 */
interface WordType<A> {
    @SuppressWarnings("unchecked") // Its caller gives it only arrays of this one's type.
    static WordType<Object> of(Object register) {
        WordType<?> type = switch (register) {
            case float[] _ -> new Floats();
            case double[] _ -> new Doubles();
            case byte[] _ -> new Bytes();
            case short[] _ -> new Shorts();
            case int[] _ -> new Ints();
            default -> new Longs();
        };
        return (WordType<Object>) type;
    }

    ValueLayout layout();

    /** Gives each position the staged word at its place. */
    void arrange(A staged, int[] places, A register);

    /** The reverse. */
    void stage(A register, int[] places, A staged);

    /** Repeats a word over the positions that share it. Later words must have been spread already. */
    void spread(A register, int word, int times);

    void load(MemorySegment memory, long index, A staged, int word);

    void store(A staged, int word, MemorySegment memory, long index);

    /** The types of the parts of complex numbers, which lie side by side in memory. Without places, the order stays. */
    interface Paired<A> extends WordType<A> {
        void split(A staged, int @Nullable [] places, int count, A real, A imaginary);

        void join(A real, A imaginary, int @Nullable [] places, int count, A staged);
    }

    record Bytes() implements WordType<byte[]> {
        @Override
        public ValueLayout layout() {
            return JAVA_BYTE;
        }

        @Override
        public void arrange(byte[] staged, int[] places, byte[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(byte[] register, int[] places, byte[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(byte[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, byte[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_BYTE, index);
        }

        @Override
        public void store(byte[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_BYTE, index, staged[word]);
        }
    }

    record Shorts() implements WordType<short[]> {
        @Override
        public ValueLayout layout() {
            return JAVA_SHORT_UNALIGNED;
        }

        @Override
        public void arrange(short[] staged, int[] places, short[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(short[] register, int[] places, short[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(short[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, short[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_SHORT_UNALIGNED, index);
        }

        @Override
        public void store(short[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_SHORT_UNALIGNED, index, staged[word]);
        }
    }

    record Ints() implements WordType<int[]> {
        @Override
        public ValueLayout layout() {
            return JAVA_INT_UNALIGNED;
        }

        @Override
        public void arrange(int[] staged, int[] places, int[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(int[] register, int[] places, int[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(int[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, int[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_INT_UNALIGNED, index);
        }

        @Override
        public void store(int[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_INT_UNALIGNED, index, staged[word]);
        }
    }

    record Longs() implements WordType<long[]> {
        @Override
        public ValueLayout layout() {
            return JAVA_LONG_UNALIGNED;
        }

        @Override
        public void arrange(long[] staged, int[] places, long[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(long[] register, int[] places, long[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(long[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, long[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_LONG_UNALIGNED, index);
        }

        @Override
        public void store(long[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_LONG_UNALIGNED, index, staged[word]);
        }
    }

    record Floats() implements Paired<float[]> {
        @Override
        public void split(float[] staged, int @Nullable [] places, int count, float[] real, float[] imaginary) {
            for (int index = 0; index < count; index++) {
                int word = 2 * (places == null ? index : places[index]);
                real[index] = staged[word];
                imaginary[index] = staged[word + 1];
            }
        }

        @Override
        public void join(float[] real, float[] imaginary, int @Nullable [] places, int count, float[] staged) {
            for (int index = 0; index < count; index++) {
                int word = 2 * (places == null ? index : places[index]);
                staged[word] = real[index];
                staged[word + 1] = imaginary[index];
            }
        }

        @Override
        public ValueLayout layout() {
            return JAVA_FLOAT_UNALIGNED;
        }

        @Override
        public void arrange(float[] staged, int[] places, float[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(float[] register, int[] places, float[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(float[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, float[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_FLOAT_UNALIGNED, index);
        }

        @Override
        public void store(float[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_FLOAT_UNALIGNED, index, staged[word]);
        }
    }

    record Doubles() implements Paired<double[]> {
        @Override
        public void split(double[] staged, int @Nullable [] places, int count, double[] real, double[] imaginary) {
            for (int index = 0; index < count; index++) {
                int word = 2 * (places == null ? index : places[index]);
                real[index] = staged[word];
                imaginary[index] = staged[word + 1];
            }
        }

        @Override
        public void join(double[] real, double[] imaginary, int @Nullable [] places, int count, double[] staged) {
            for (int index = 0; index < count; index++) {
                int word = 2 * (places == null ? index : places[index]);
                staged[word] = real[index];
                staged[word + 1] = imaginary[index];
            }
        }

        @Override
        public ValueLayout layout() {
            return JAVA_DOUBLE_UNALIGNED;
        }

        @Override
        public void arrange(double[] staged, int[] places, double[] register) {
            for (int index = 0; index < places.length; index++) {
                register[index] = staged[places[index]];
            }
        }

        @Override
        public void stage(double[] register, int[] places, double[] staged) {
            for (int index = 0; index < places.length; index++) {
                staged[places[index]] = register[index];
            }
        }

        @Override
        public void spread(double[] register, int word, int times) {
            Arrays.fill(register, word * times, (word + 1) * times, register[word]);
        }

        @Override
        public void load(MemorySegment memory, long index, double[] staged, int word) {
            staged[word] = memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
        }

        @Override
        public void store(double[] staged, int word, MemorySegment memory, long index) {
            memory.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, staged[word]);
        }
    }
}
