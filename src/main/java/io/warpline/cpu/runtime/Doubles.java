package io.warpline.cpu.runtime;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;

/** One thread's look at a buffer of single or double precision as doubles, of which a complex element has two. Places count doubles. */
public final class Doubles {
    /** Singles cross through an array, in pieces that stay in the cache, because the JVM converts arrays in vectors. */
    private static final int MAX_PIECE = 2048;

    private final MemorySegment memory;
    private final boolean isSingle;
    private float[] singles = {};

    public Doubles(Frame frame, Buffer buffer) {
        this.memory = Segments.of(frame, buffer);
        this.isSingle = buffer.dtype().realPart() == DType.FLOAT32;
    }

    /** How many doubles an element has. */
    public static int partsOf(DType dtype) {
        return dtype.isComplex() ? 2 : 1;
    }

    public double get(long place) {
        return isSingle
                ? memory.getAtIndex(JAVA_FLOAT_UNALIGNED, place)
                : memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, place);
    }

    public void set(long place, double number) {
        if (isSingle) {
            memory.setAtIndex(JAVA_FLOAT_UNALIGNED, place, (float) number);
        } else {
            memory.setAtIndex(JAVA_DOUBLE_UNALIGNED, place, number);
        }
    }

    public void read(long place, double[] numbers, int count) {
        read(place, numbers, 0, count);
    }

    public void read(long place, double[] numbers, int first, int count) {
        Apart.run(() -> copyIn(place, numbers, first, count));
    }

    public void write(long place, double[] numbers, int count) {
        Apart.run(() -> copyOut(place, numbers, count));
    }

    private void copyIn(long place, double[] numbers, int first, int count) {
        if (!isSingle) {
            Segments.read(memory, JAVA_DOUBLE_UNALIGNED, place * Double.BYTES, numbers, first, count);
            return;
        }
        for (int done = 0; done < count; done += MAX_PIECE) {
            int length = Math.min(MAX_PIECE, count - done);
            Segments.read(memory, JAVA_FLOAT_UNALIGNED, (place + done) * Float.BYTES, piece(length), 0, length);
            widen(singles, numbers, first + done, length);
        }
    }

    private void copyOut(long place, double[] numbers, int count) {
        if (!isSingle) {
            Segments.write(numbers, 0, memory, JAVA_DOUBLE_UNALIGNED, place * Double.BYTES, count);
            return;
        }
        for (int done = 0; done < count; done += MAX_PIECE) {
            int length = Math.min(MAX_PIECE, count - done);
            narrow(numbers, done, piece(length), length);
            Segments.write(singles, 0, memory, JAVA_FLOAT_UNALIGNED, (place + done) * Float.BYTES, length);
        }
    }

    /** As it would be stored. */
    public double rounded(double number) {
        return isSingle ? (float) number : number;
    }

    private float[] piece(int length) {
        if (singles.length < length) {
            singles = new float[length];
        }
        return singles;
    }

    private static void widen(float[] source, double[] target, int first, int count) {
        for (int index = 0; index < count; index++) {
            target[first + index] = source[index];
        }
    }

    private static void narrow(double[] source, int first, float[] target, int count) {
        for (int index = 0; index < count; index++) {
            target[index] = (float) source[first + index];
        }
    }
}
