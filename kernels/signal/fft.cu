// The scaled Fourier transform of rows of LENGTH points, a power of two, that an expression gives. With cuFFT, the
// expression and the scaling would each take a pass of their own.
//
// The method is Stockham's. Each thread holds POINTS of a row, evenly spaced, and does whole butterflies on them in
// registers. Between passes the row goes through shared memory, in an order that leaves the result sorted.
#include "elementwise/formula.cuh"

template <class Real>
__device__ Complex<Real> turn(Real half_turns) {
    Complex<Real> result;
    if constexpr (sizeof(Real) == sizeof(float)) {
        sincospif(half_turns, &result.im, &result.re);
    } else {
        sincospi(half_turns, &result.im, &result.re);
    }
    return result;
}

// x times e^(-2 pi i k / 16), for k < 8.
template <class Real>
__device__ Complex<Real> sixteenths(Complex<Real> x, int k) {
    constexpr Real COSINES[] = {1, 0.92387953251128675613, 0.70710678118654752440, 0.38268343236508977173, 0};
    x = k >= 4 ? Complex<Real>{x.im, -x.re} : x;
    return k % 4 == 0 ? x : x * Complex<Real>{COSINES[k % 4], -COSINES[4 - k % 4]};
}

template <int RADIX, class T>
__device__ void butterfly(T (&points)[RADIX]) {
    if constexpr (RADIX > 1) {
        T even[RADIX / 2], odd[RADIX / 2];
#pragma unroll
        for (int k = 0; k < RADIX / 2; k++) {
            even[k] = points[2 * k];
            odd[k] = points[2 * k + 1];
        }
        butterfly(even);
        butterfly(odd);
#pragma unroll
        for (int k = 0; k < RADIX / 2; k++) {
            T turned = sixteenths(odd[k], k * 16 / RADIX);
            points[k] = even[k] + turned;
            points[k + RADIX / 2] = even[k] - turned;
        }
    }
}

// Multiplies point r by the r-th power of a turn. Each power of two is computed afresh, so errors do not build up.
template <int RADIX, class Real>
__device__ void twiddle(Complex<Real> (&points)[RADIX], Real half_turns) {
    Complex<Real> powers[RADIX];
#pragma unroll
    for (int r = 1; r < RADIX; r++) {
        int rest = r & (r - 1);
        powers[r] = rest == 0 ? turn(half_turns * r) : powers[rest] * powers[r - rest];
        points[r] = points[r] * powers[r];
    }
}

// Spreads a thread's run of results over the banks.
__device__ inline int padded(int index) { return index + index / 16; }

// Joins transforms of DONE points into longer ones, until they are whole.
template <int LENGTH, int DONE, int POINTS, class Real>
__device__ void passes(Complex<Real> (&held)[POINTS], Complex<Real>* row, int thread) {
    constexpr int THREADS = LENGTH / POINTS;
    constexpr int RADIX = LENGTH / DONE < POINTS ? LENGTH / DONE : POINTS;
    constexpr int BUTTERFLIES = POINTS / RADIX;
    constexpr bool IS_LAST = DONE * RADIX == LENGTH;
#pragma unroll
    for (int own = 0; own < BUTTERFLIES; own++) {
        int index = thread + own * THREADS, bin = index % DONE;
        Complex<Real> points[RADIX];
#pragma unroll
        for (int r = 0; r < RADIX; r++) {
            points[r] = held[own + r * BUTTERFLIES];
        }
        if constexpr (DONE > 1) {
            twiddle(points, bin * (Real(-2) / (DONE * RADIX)));
        }
        butterfly(points);
#pragma unroll
        for (int r = 0; r < RADIX; r++) {
            (IS_LAST ? held[own + r * BUTTERFLIES] : row[padded((index - bin) * RADIX + bin + r * DONE)]) = points[r];
        }
    }
    if constexpr (!IS_LAST) {
        __syncthreads();
#pragma unroll
        for (int point = 0; point < POINTS; point++) {
            held[point] = row[padded(thread + point * THREADS)];
        }
        __syncthreads();
        passes<LENGTH, DONE * RADIX>(held, row, thread);
    }
}

// `rows` finds each row's first element, and `along` steps through it. An inverse is a transform between conjugations.
template <class T, int LENGTH, int POINTS, int BLOCK, int OPERANDS, class Expression>
__global__ void __launch_bounds__(BLOCK)
    fft(T* __restrict__ target, int64 count, int64 inverse, double scale, const __grid_constant__ Bindings bound,
        const __grid_constant__ LoopNest<OPERANDS, 1> along, const __grid_constant__ LoopNest<OPERANDS> rows) {
    using Real = RealOf<T>;
    constexpr int THREADS = LENGTH / POINTS;
    __shared__ T exchanged[BLOCK / THREADS][LENGTH + LENGTH / 16];
    int thread = threadIdx.x % THREADS;
    int64 row = global_thread() / THREADS;
    auto offsets = rows.locate(min(row, count - 1));
    along.advance(offsets, 0, thread);
    Real sign = inverse ? -1 : 1;

    T held[POINTS];
#pragma unroll
    for (int point = 0; point < POINTS; point++) {
        T x = Expression::at(bound, offsets.of);
        held[point] = {x.re, x.im * sign};
        along.advance(offsets, 0, THREADS);
    }
    passes<LENGTH, 1>(held, exchanged[threadIdx.x / THREADS], thread);
    Real factor = static_cast<Real>(scale);
#pragma unroll
    for (int point = 0; point < POINTS; point++) {
        if (row < count) {
            target[row * LENGTH + thread + point * THREADS] = {held[point].re * factor,
                                                               held[point].im * (factor * sign)};
        }
    }
}
