package io.warpline.cpu.function;

/**
 * Random bits and normal deviates, found by {@link Functions}. {@code random.cuh} explains the methods. Both have the same operations and
 * coefficients, so that a seed gives the same bits on every device.
 */
public final class RandomFunctions {
    private static final int ROUNDS = 10;

    private static final int SINGLE_FRACTION_BITS = 23;
    private static final int SINGLE_ROOT_HALF = 0x3f3504f3;
    private static final float[] SINGLE_LOGARITHM = {
        1.4426949f,
        -7.2135276e-1f,
        4.8092404e-1f,
        -3.6024198e-1f,
        2.870756e-1f,
        -2.4882181e-1f,
        2.3420985e-1f,
        -1.4620353e-1f
    };
    private static final float[] SINGLE_CENTRE = {
        2.3366377f,
        2.35486e-1f,
        -4.0908437e-3f,
        -3.509035e-4f,
        6.110681e-5f,
        -3.1309548e-6f,
        -2.201448e-7f,
        4.6381363e-8f,
        -1.8603245e-9f,
        -2.422484e-10f,
        2.42165e-11f
    };
    private static final float[] SINGLE_TAIL = {
        6.2573504f,
        1.1895093f,
        2.2709239e-4f,
        -3.1183433e-4f,
        8.791746e-5f,
        -2.422029e-5f,
        6.5334298e-6f,
        7.6598417e-7f,
        -5.74164e-7f,
        -5.526066e-7f,
        2.74998e-7f,
        -4.960225e-9f,
        -8.186437e-9f
    };

    private static final int DOUBLE_FRACTION_BITS = 52;
    private static final long DOUBLE_ROOT_HALF = 0x3fe6a09e667f3bcdL;
    private static final double[] DOUBLE_LOGARITHM = {
        1.4426950408889634,
        -7.213475204444811e-1,
        4.808983469628762e-1,
        -3.6067376022243364e-1,
        2.8853900820832223e-1,
        -2.404491734787641e-1,
        2.0609928833098903e-1,
        -1.8033687718640506e-1,
        1.6029961895349792e-1,
        -1.4426979108765162e-1,
        1.3114914973276542e-1,
        -1.2021267644715104e-1,
        1.1105701964845491e-1,
        -1.033095513149397e-1,
        9.551885021475659e-2,
        -8.709312235723626e-2,
        8.616352546868018e-2,
        -9.808365881930427e-2,
        9.145747034391712e-2,
        -4.088239272482912e-2
    };
    private static final double[] DOUBLE_CENTRE = {
        2.3366377366998123,
        2.3548599431364728e-1,
        -4.090817189624738e-3,
        -3.50903002595046e-4,
        6.109145769938186e-5,
        -3.130418554819011e-6,
        -2.1688409495568776e-7,
        4.61859424765511e-8,
        -2.1742277882447514e-9,
        -2.1802683803346573e-10,
        3.8184269384792944e-11,
        -1.335752141552336e-12,
        -2.292090644050352e-13,
        3.179460867904805e-14,
        -6.488504544445529e-16,
        -2.353661634977384e-16,
        2.6492239579066678e-17,
        -7.345665164043171e-20,
        -2.54140107243057e-19,
        2.0634944916118054e-20,
        1.0993333007577516e-21,
        -2.2463219819904504e-22,
        -6.311490416011073e-25,
        1.0000848433677422e-24
    };
    private static final double[] DOUBLE_TAIL = {
        6.257350426047947,
        1.1895100019876081,
        2.262045950782397e-4,
        -3.149587097673423e-4,
        9.017148187133861e-5,
        -2.0471546832431412e-5,
        4.406102442159628e-6,
        -1.0750247141054947e-6,
        3.635508528784431e-7,
        -1.609317742740487e-7,
        7.334472383159073e-8,
        -2.9512556584119305e-8,
        9.608126779732741e-9,
        -2.2195698501369343e-9,
        1.7782992151909696e-10,
        1.314858875527364e-10,
        -7.996293961429213e-11,
        2.4645651886035337e-11,
        -3.770336209895689e-12,
        -4.523738463765094e-13,
        4.335748824741761e-13,
        -1.1974465246883273e-13,
        1.6448277269047474e-14,
        8.976429642390482e-16,
        -1.485887965016283e-15,
        4.457030662928377e-16,
        -3.0633494780160666e-17,
        -1.2257665198610824e-17,
        2.6427569759223868e-18,
        -1.4073924913581631e-19
    };

    private RandomFunctions() {}

    public static long philox(long key, long stream, long position) {
        int a = (int) position & -2;
        int b = highWord(position);
        int c = (int) stream;
        int d = highWord(stream);
        int lowKey = (int) key;
        int highKey = highWord(key);
        for (int round = 0; round < ROUNDS; round++) {
            long ofA = Integer.toUnsignedLong(a) * 0xD2511F53L;
            long ofC = Integer.toUnsignedLong(c) * 0xCD9E8D57L;
            a = highWord(ofC) ^ b ^ lowKey;
            b = (int) ofC;
            c = highWord(ofA) ^ d ^ highKey;
            d = (int) ofA;
            lowKey += 0x9E3779B9;
            highKey += 0xBB67AE85;
        }
        return (position & 1) == 0 ? joined(a, b) : joined(c, d);
    }

    public static long randomBelow(long bits, long position, long span) {
        long whole = span == 0 ? bits : Math.unsignedMultiplyHigh(bits, span);
        long fraction = bits * span;
        boolean carries = overflows(fraction, span)
                && overflows(fraction, Math.unsignedMultiplyHigh(philox(bits, 0, position), span));
        return carries ? whole + 1 : whole;
    }

    public static float singleNormal(long bits) {
        float odd = (float) (bits | 1);
        float t = Math.abs(odd) * 0x1p-63f;
        float x = 1 - t;
        float w = -logarithm(Math.fma(t, x, t));
        float ratio = w < 9
                ? Polynomials.at(w - 4.5f, SINGLE_CENTRE)
                : Polynomials.at((float) Math.sqrt(w) - 5.5f, SINGLE_TAIL);
        return Math.copySign(x * ratio, odd);
    }

    public static double doubleNormal(long bits) {
        double odd = (double) (bits | 1);
        double t = Math.abs(odd) * 0x1p-63;
        double x = 1 - t;
        double w = -logarithm(Math.fma(t, x, t));
        double ratio = w < 9 ? Polynomials.at(w - 4.5, DOUBLE_CENTRE) : Polynomials.at(Math.sqrt(w) - 5.5, DOUBLE_TAIL);
        return Math.copySign(x * ratio, odd);
    }

    private static boolean overflows(long a, long b) {
        return Long.compareUnsigned(a + b, a) < 0;
    }

    private static int highWord(long x) {
        return (int) (x >>> Integer.SIZE);
    }

    private static long joined(int low, int high) {
        return ((long) high << Integer.SIZE) | Integer.toUnsignedLong(low);
    }

    private static float logarithm(float y) {
        int bits = Float.floatToRawIntBits(y);
        int power = (bits - SINGLE_ROOT_HALF) >> SINGLE_FRACTION_BITS;
        float f = Float.intBitsToFloat(bits - (power << SINGLE_FRACTION_BITS)) - 1;
        return Math.fma(f, Polynomials.at(f, SINGLE_LOGARITHM), (float) power);
    }

    private static double logarithm(double y) {
        long bits = Double.doubleToRawLongBits(y);
        long power = (bits - DOUBLE_ROOT_HALF) >> DOUBLE_FRACTION_BITS;
        double f = Double.longBitsToDouble(bits - (power << DOUBLE_FRACTION_BITS)) - 1;
        return Math.fma(f, Polynomials.at(f, DOUBLE_LOGARITHM), (double) power);
    }
}
