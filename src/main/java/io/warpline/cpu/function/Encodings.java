package io.warpline.cpu.function;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Numbers from the words in which they are stored, and back. Those of 64 bits, and float32, are stored as they are computed. */
public final class Encodings {

    private Encodings() {}

    @Vectorises(3)
    public static long decodeBool(byte word) {
        return (long) ((word | -word) >>> 31);
    }

    @Vectorises
    public static long decodeSigned(byte word) {
        return word;
    }

    @Vectorises
    public static long decodeSigned(short word) {
        return word;
    }

    @Vectorises
    public static long decodeSigned(int word) {
        return word;
    }

    @Vectorises
    public static long decodeUnsigned(byte word) {
        return Byte.toUnsignedInt(word);
    }

    @Vectorises
    public static long decodeUnsigned(short word) {
        return Short.toUnsignedInt(word);
    }

    @Vectorises(2)
    public static long decodeUnsigned(int word) {
        return Integer.toUnsignedLong(word);
    }

    @Vectorises
    public static float decodeFloat(short word) {
        return Float.float16ToFloat(word);
    }

    @Vectorises
    public static byte encode1(long x) {
        return (byte) x;
    }

    @Vectorises
    public static short encode2(long x) {
        return (short) x;
    }

    @Vectorises
    public static int encode4(long x) {
        return (int) x;
    }

    @Vectorises
    public static short encode2(float x) {
        return Float.floatToFloat16(x);
    }

    /** Where a lookup finds its element, or a negative number if there is none. */
    public static long locate(long start, long index, long length, long stride) {
        return index >= 0 && index < length ? start + index * stride : -1;
    }

    public static byte fetch1(MemorySegment data, long place) {
        return place < 0 ? 0 : data.get(JAVA_BYTE, place);
    }

    public static short fetch2(MemorySegment data, long place) {
        return place < 0 ? 0 : data.getAtIndex(JAVA_SHORT_UNALIGNED, place);
    }

    public static int fetch4(MemorySegment data, long place) {
        return place < 0 ? 0 : data.getAtIndex(JAVA_INT_UNALIGNED, place);
    }

    public static long fetch8(MemorySegment data, long place) {
        return place < 0 ? 0 : data.getAtIndex(JAVA_LONG_UNALIGNED, place);
    }

    public static float fetchFloat32(MemorySegment data, long place) {
        return Float.intBitsToFloat(fetch4(data, place));
    }

    public static double fetchFloat64(MemorySegment data, long place) {
        return Double.longBitsToDouble(fetch8(data, place));
    }

    /** The place of a complex element's real part, counted in parts. */
    public static long realPlace(long place) {
        return 2 * place;
    }

    public static long imaginaryPlace(long place) {
        return 2 * place + 1;
    }
}
