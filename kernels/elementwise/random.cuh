// Random bits, and normal deviates made of them: the device's half of RandomFunctions.java, which must give the same
// bits.
//
// The bits are those of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). An even position takes the first half of a
// block, and the next position the second. A thread that is known to have both computes the block once.
//
// A deviate is the normal quantile of a fraction. With t as the chance of a larger magnitude, x = 1 - t and
// w = -log2(1 - x^2), the magnitude over x is a smooth function of w, and in the tails of its root (Giles, 2011). The
// polynomials are truncated Chebyshev series. Only operations that IEEE 754 rounds in one way are used.
#pragma once

#include "common/numbers.cuh"

namespace philox {

// With shifts and casts, the compiler would keep the words in 64 bits, and each product would take an addition more.
__device__ inline uint32 high_word(uint64 x) { return __double2hiint(__longlong_as_double(x)); }

__device__ inline uint32 low_word(uint64 x) { return __double2loint(__longlong_as_double(x)); }

__device__ inline uint64 joined(uint32 low, uint32 high) { return static_cast<uint64>(high) << 32 | low; }

// The even position and the stream are the lower and the upper half of the counter.
__device__ inline uint64 bits(uint64 key, uint64 stream, uint64 position) {
    uint64 even = position & ~1ULL;
    uint32 a = low_word(even), b = high_word(even), c = low_word(stream), d = high_word(stream);
    uint32 low_key = low_word(key), high_key = high_word(key);
#pragma unroll
    for (int round = 0; round < 10; round++) {
        uint64 of_a = static_cast<uint64>(a) * 0xD2511F53u, of_c = static_cast<uint64>(c) * 0xCD9E8D57u;
        a = high_word(of_c) ^ b ^ low_key;
        b = low_word(of_c);
        c = high_word(of_a) ^ d ^ high_key;
        d = low_word(of_a);
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    return position % 2 == 0 ? joined(a, b) : joined(c, d);
}

// The whole part of the span times a fraction of 128 bits. With so many, no draw needs to be rejected. The trailing
// half is made only if it could carry, which for a small span is next to never.
__device__ inline uint64 below(uint64 leading, uint64 position, uint64 span) {
    uint64 whole = span == 0 ? leading : __umul64hi(leading, span), fraction = leading * span;
    if (fraction + span < fraction) {
        whole += fraction + __umul64hi(bits(leading, 0, position), span) < fraction;
    }
    return whole;
}

}  // namespace philox

namespace deviate {

// The coefficients rise in degree.
template <class Real, class... Higher>
__device__ Real polynomial(Real x, Real lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return lowest;
    } else {
        return fma(polynomial(x, higher...), x, lowest);
    }
}

// Of a positive normal number, which is 1 + f times a power of two, with 1 + f between the roots of 1/2 and 2.
__device__ inline float logarithm(float y) {
    int32 bits = __float_as_int(y), power = (bits - 0x3f3504f3) >> 23;
    float f = __int_as_float(bits - power * (1 << 23)) - 1;
    return fma(f,
               polynomial(f, 1.4426949f, -7.2135276e-1f, 4.8092404e-1f, -3.6024198e-1f, 2.870756e-1f, -2.4882181e-1f,
                          2.3420985e-1f, -1.4620353e-1f),
               static_cast<float>(power));
}

__device__ inline double logarithm(double y) {
    int64 bits = __double_as_longlong(y), power = (bits - 0x3fe6a09e667f3bcd) >> 52;
    double f = __longlong_as_double(bits - power * (1LL << 52)) - 1;
    return fma(f,
               polynomial(f, 1.4426950408889634, -7.213475204444811e-1, 4.808983469628762e-1, -3.6067376022243364e-1,
                          2.8853900820832223e-1, -2.404491734787641e-1, 2.0609928833098903e-1, -1.8033687718640506e-1,
                          1.6029961895349792e-1, -1.4426979108765162e-1, 1.3114914973276542e-1, -1.2021267644715104e-1,
                          1.1105701964845491e-1, -1.033095513149397e-1, 9.551885021475659e-2, -8.709312235723626e-2,
                          8.616352546868018e-2, -9.808365881930427e-2, 9.145747034391712e-2, -4.088239272482912e-2),
               static_cast<double>(static_cast<int32>(power)));
}

// For w from 0 to 9, less 4.5.
__device__ inline float centre(float u) {
    return polynomial(u, 2.3366377f, 2.35486e-1f, -4.0908437e-3f, -3.509035e-4f, 6.110681e-5f, -3.1309548e-6f,
                      -2.201448e-7f, 4.6381363e-8f, -1.8603245e-9f, -2.422484e-10f, 2.42165e-11f);
}

__device__ inline double centre(double u) {
    return polynomial(u, 2.3366377366998123, 2.3548599431364728e-1, -4.090817189624738e-3, -3.50903002595046e-4,
                      6.109145769938186e-5, -3.130418554819011e-6, -2.1688409495568776e-7, 4.61859424765511e-8,
                      -2.1742277882447514e-9, -2.1802683803346573e-10, 3.8184269384792944e-11, -1.335752141552336e-12,
                      -2.292090644050352e-13, 3.179460867904805e-14, -6.488504544445529e-16, -2.353661634977384e-16,
                      2.6492239579066678e-17, -7.345665164043171e-20, -2.54140107243057e-19, 2.0634944916118054e-20,
                      1.0993333007577516e-21, -2.2463219819904504e-22, -6.311490416011073e-25, 1.0000848433677422e-24);
}

// For the root of w from 3 to 8, less 5.5.
__device__ inline float tail(float u) {
    return polynomial(u, 6.2573504f, 1.1895093f, 2.2709239e-4f, -3.1183433e-4f, 8.791746e-5f, -2.422029e-5f,
                      6.5334298e-6f, 7.6598417e-7f, -5.74164e-7f, -5.526066e-7f, 2.74998e-7f, -4.960225e-9f,
                      -8.186437e-9f);
}

__device__ inline double tail(double u) {
    return polynomial(u, 6.257350426047947, 1.1895100019876081, 2.262045950782397e-4, -3.149587097673423e-4,
                      9.017148187133861e-5, -2.0471546832431412e-5, 4.406102442159628e-6, -1.0750247141054947e-6,
                      3.635508528784431e-7, -1.609317742740487e-7, 7.334472383159073e-8, -2.9512556584119305e-8,
                      9.608126779732741e-9, -2.2195698501369343e-9, 1.7782992151909696e-10, 1.314858875527364e-10,
                      -7.996293961429213e-11, 2.4645651886035337e-11, -3.770336209895689e-12, -4.523738463765094e-13,
                      4.335748824741761e-13, -1.1974465246883273e-13, 1.6448277269047474e-14, 8.976429642390482e-16,
                      -1.485887965016283e-15, 4.457030662928377e-16, -3.0633494780160666e-17, -1.2257665198610824e-17,
                      2.6427569759223868e-18, -1.4073924913581631e-19);
}

// The odd int64 numbers lie evenly on both sides of 0. Those nearest to it, which a float holds best, make the tails.
template <class Real>
__device__ Real normal(uint64 bits) {
    Real odd = static_cast<Real>(static_cast<int64>(bits | 1));
    Real t = fabs(odd) * Real(0x1p-63), x = 1 - t;
    Real w = -logarithm(fma(t, x, t));
    Real ratio = centre(w - Real(4.5));
    if (w >= 9) {
        ratio = tail(sqrt(w) - Real(5.5));
    }
    return copysign(x * ratio, odd);
}

}  // namespace deviate
