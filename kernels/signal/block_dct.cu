// Y = C X C' for a dense batch of 8 x 8 blocks. C is the matrix of a cosine transform, or of its inverse.
//
// A thread block stages 32 image blocks in shared memory, so that global memory is read and written in order. Eight
// threads share an image block: each transforms a row, and then a column. C lies in the kernel's parameters, from which
// a multiplication reads at no cost.
#include "common/loop_nest.cuh"

template <class Real>
struct Basis {
    Real entry[DCT_SIDE][DCT_SIDE];
};

template <class Real>
__device__ void transform(Real* line, int stride, const Basis<Real>& basis) {
    Real samples[DCT_SIDE];
#pragma unroll
    for (int n = 0; n < DCT_SIDE; n++) {
        samples[n] = line[n * stride];
    }
#pragma unroll
    for (int k = 0; k < DCT_SIDE; k++) {
        Real sum = 0;
#pragma unroll
        for (int n = 0; n < DCT_SIDE; n++) {
            sum += basis.entry[k][n] * samples[n];
        }
        line[k * stride] = sum;
    }
}

template <class Real>
__global__ void __launch_bounds__(DCT_THREADS) block_dct(const Real* __restrict__ source, Real* __restrict__ target,
                                                         int64 count, const __grid_constant__ Basis<Real> basis) {
    // Rows are padded by one element, which keeps both passes free of bank conflicts.
    __shared__ Real rows[DCT_THREADS * (DCT_SIDE + 1)];
    int64 first = static_cast<int64>(blockIdx.x) * DCT_THREADS * DCT_SIDE;
#pragma unroll
    for (int step = 0; step < DCT_SIDE; step++) {
        int index = step * DCT_THREADS + threadIdx.x;
        rows[index + index / DCT_SIDE] = first + index < count ? source[first + index] : 0;
    }
    __syncthreads();
    transform(rows + threadIdx.x * (DCT_SIDE + 1), 1, basis);
    __syncthreads();
    transform(rows + threadIdx.x / DCT_SIDE * DCT_SIDE * (DCT_SIDE + 1) + threadIdx.x % DCT_SIDE, DCT_SIDE + 1, basis);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < DCT_SIDE; step++) {
        int index = step * DCT_THREADS + threadIdx.x;
        if (first + index < count) {
            target[first + index] = rows[index + index / DCT_SIDE];
        }
    }
}
