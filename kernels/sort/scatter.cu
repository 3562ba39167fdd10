// A copy of dense lines of rows, in which updates take the place of the rows that their indices name.
//
// Each row has a claim, which starts as 0. `claim_rows` raises it to the number of each update that names the row,
// counting from 1, so the last wins in whatever order the threads run. `fill_rows` then writes every row once, from its
// update or from the base. It moves the widest units that divide a row. Lines with the same indices share their claims.
//
// Distinct indices need no claims. `fill_rows` then only copies the base, and `place_rows` writes the updates over it.
#include "common/loop_nest.cuh"
#include "common/packs.cuh"

// Dividing takes longer than moving an element, and most scatters have one line, or one unit to a row.
__device__ inline int64 quotient(int64 number, int64 divisor) {
    return divisor == 1 ? number : number < divisor ? 0 : number / divisor;
}

// A thread for each index. They go from the last, so that those of a much-named row find that they have lost already.
template <class Claim>
__global__ void __launch_bounds__(SCATTER_THREADS) claim_rows(int64 first_block, const int64* __restrict__ indices,
                                                              Claim* claims, int64 total, int64 count, int64 length) {
    int64 entry = total - 1 - (first_block * SCATTER_THREADS + global_thread());
    int64 row = entry >= 0 ? indices[entry] : -1;
    if (row >= 0 && row < length) {
        int64 list = quotient(entry, count);
        Claim* claim = claims + list * length + row;
        Claim own = static_cast<Claim>(entry - list * count + 1);
        if (*static_cast<volatile Claim*>(claim) < own) {
            atomicMax(claim, own);
        }
    }
}

// From one job's to the next job's, in lines, and from one line's claims to the next line's. Indices lie as claims do.
struct ScatterStrides {
    int64 base, updates, claims, claims_by_line;
};

template <class Claim, class Unit>
__global__ void __launch_bounds__(SCATTER_THREADS)
    fill_rows(int64 first_block, const Unit* __restrict__ base, const Unit* __restrict__ updates,
              const Claim* __restrict__ claims, Unit* __restrict__ target, int64 units, int64 row_units, int64 lines,
              int64 length, int64 count, ScatterStrides strides) {
    int64 first = (first_block + blockIdx.x) * (SCATTER_THREADS * SCATTER_UNITS_PER_THREAD) + threadIdx.x;
    Unit moved[SCATTER_UNITS_PER_THREAD];
#pragma unroll
    for (int item = 0; item < SCATTER_UNITS_PER_THREAD; item++) {
        int64 unit = min(first + item * SCATTER_THREADS, units - 1);
        int64 rows = quotient(unit, row_units), all_lines = quotient(rows, length), job = quotient(all_lines, lines);
        int64 line = all_lines - job * lines, row = rows - all_lines * length;
        int64 claim =
            claims == nullptr ? 0 : claims[(job * strides.claims + line * strides.claims_by_line) * length + row];
        int64 from = claim == 0 ? (job * strides.base + line) * length + row
                                : (job * strides.updates + line) * count + claim - 1;
        moved[item] = (claim == 0 ? base : updates)[unit + (from - rows) * row_units];
    }
#pragma unroll
    for (int item = 0; item < SCATTER_UNITS_PER_THREAD; item++) {
        if (first + item * SCATTER_THREADS < units) {
            target[first + item * SCATTER_THREADS] = moved[item];
        }
    }
}

// A thread for each unit of the updates.
template <class Unit>
__global__ void __launch_bounds__(SCATTER_THREADS)
    place_rows(int64 first_block, const int64* __restrict__ indices, const Unit* __restrict__ updates,
               Unit* __restrict__ target, int64 units, int64 row_units, int64 lines, int64 length, int64 count,
               ScatterStrides strides) {
    int64 unit = first_block * SCATTER_THREADS + global_thread();
    if (unit >= units) {
        return;
    }
    int64 rows = quotient(unit, row_units), all_lines = quotient(rows, count), job = quotient(all_lines, lines);
    int64 line = all_lines - job * lines, update = rows - all_lines * count;
    int64 row = indices[(job * strides.claims + line * strides.claims_by_line) * count + update];
    if (row >= 0 && row < length) {
        int64 from = (job * strides.updates + line) * count + update;
        target[unit + (all_lines * length + row - rows) * row_units] = updates[unit + (from - rows) * row_units];
    }
}
