// Solves long tridiagonal systems in parallel, without pivots, in double precision. That is sound if they are
// diagonally dominant, which it finds out on the way. tridiagonal_solve.cu then solves the others again.
//
// A thread takes a chunk of rows of one column of one system, and writes the inner unknowns in terms of the two at its
// ends. The equations of all those ends are a shorter tridiagonal system, which is treated likewise until it is one
// chunk. The way back solves each level from the ends that the next has found (Laszlo, Giles and Appleyard, 2016).
#include "linalg/band.cuh"

constexpr int ROWS = TRIDIAGONAL_CHUNK_ROWS;

// The rows of a level, as [system][row][column]. Its solutions replace their right-hand sides. `rows` is null for the
// first level, which is the systems themselves, and for one past the last.
template <class Number>
struct Level {
    BandRow<Number>* rows;
    int64 order;
};

// Row i, from 1 on, stands for first x[0] + x[i] + third x[i + 1] = side.
template <class Number>
struct Chunk {
    BandRow<Number> rows[ROWS];

    __device__ void eliminate() {
        Number one = convert<Number>(1);
#pragma unroll
        for (int i = 1; i < ROWS; i++) {
            BandRow<Number> row = rows[i],
                            earlier = i > 1 ? rows[i - 1] : BandRow<Number>{-one, one, Number{}, Number{}};
            Number factor = one / minus_product(row.second, row.first, earlier.third);
            rows[i] = {-(row.first * earlier.first) * factor, one, row.third * factor,
                       minus_product(row.side, row.first, earlier.side) * factor};
        }
    }

    // The first row, with the last unknown in the place of the second.
    __device__ BandRow<Number> top() const {
        BandRow<Number> inner = rows[ROWS - 2];
#pragma unroll
        for (int i = ROWS - 3; i >= 0; i--) {
            BandRow<Number> row = rows[i];
            inner = {i > 0 ? minus_product(row.first, row.third, inner.first) : row.first,
                     i > 0 ? row.second : minus_product(row.second, row.third, inner.first), -(row.third * inner.third),
                     minus_product(row.side, row.third, inner.side)};
        }
        return inner;
    }

    // Replaces the sides by the solutions.
    __device__ void substitute(Number first, Number last) {
        rows[0].side = first;
        rows[ROWS - 1].side = last;
#pragma unroll
        for (int i = ROWS - 2; i > 0; i--) {
            rows[i].side =
                minus_product(minus_product(rows[i].side, rows[i].first, first), rows[i].third, rows[i + 1].side);
        }
    }
};

__device__ inline double size_of(double x) { return fabs(x); }
__device__ inline double size_of(complex128 z) { return sqrt(squared_magnitude(z)); }

// Sizes near the ends of the range, and NaN, are left to the other kernel.
template <class Number>
__device__ unsigned findings_of(BandRow<Number> row, bool is_first, bool is_last) {
    constexpr double MIN_MARGIN = 0x1p-20;
    double own = size_of(row.second), others = size_of(row.first) + size_of(row.third);
    bool has_gap = (!is_first && row.first == Number{}) || (!is_last && row.third == Number{});
    return !(own >= others && own > 0x1p-400 && own < 0x1p400)
               ? Findings::UNSAFE
               : (own > others * (1 + MIN_MARGIN) ? Findings::MARGIN : Findings::TIE) | (has_gap ? Findings::GAP : 0);
}

// On the way down it writes the `next` level, and on the way BACK it reads that.
template <class T, bool BACK>
__global__ void __launch_bounds__(TRIDIAGONAL_THREADS)
    solve_chunks(int64 first_block, Findings* findings, int64 tasks, Level<Wide<T>> level, Level<Wide<T>> next,
                 const __grid_constant__ Bands<T> bands, const __grid_constant__ LoopNest<4> systems) {
    using Number = Wide<T>;
    int64 task = first_block * TRIDIAGONAL_THREADS + global_thread(), columns = bands.columns;
    if (task >= tasks) {
        return;
    }
    int64 chunks = next.order / 2, number = task / columns, column = task - number * columns, system = number / chunks;
    int64 first = (number - system * chunks) * ROWS;
    int size = static_cast<int>(min(level.order - first, int64{ROWS}));
    int64 place = (system * level.order + first) * columns + column;
    auto at = systems.locate(level.rows == nullptr ? system : 0);
    Chunk<Number> chunk;
    unsigned found = 0;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (level.rows == nullptr) {
            auto row = bands.row_at(at, first + min(i, size - 1), column);
            chunk.rows[i] = {widen(row.first), widen(row.second), widen(row.third), widen(row.side)};
        } else {
            chunk.rows[i] = level.rows[place + min(i, size - 1) * columns];
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (i >= size) {
            chunk.rows[i] = {Number{}, convert<Number>(1), Number{}, Number{}};
        } else if (BACK && level.rows == nullptr) {
            found |= findings_of(chunk.rows[i], first + i == 0, first + i == level.order - 1);
        }
    }
    chunk.eliminate();
    if (!BACK) {
        next.rows[2 * number * columns + column] = chunk.top();
        next.rows[(2 * number + 1) * columns + column] = chunk.rows[ROWS - 1];
        return;
    }
    if (next.rows == nullptr) {
        BandRow<Number> top = chunk.top(), bottom = chunk.rows[ROWS - 1];
        Number x = minus_product(top.side, top.third, bottom.side) / minus_product(top.second, top.third, bottom.first);
        chunk.substitute(x, minus_product(bottom.side, bottom.first, x));
    } else {
        chunk.substitute(next.rows[2 * number * columns + column].side,
                         next.rows[(2 * number + 1) * columns + column].side);
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (i < size && level.rows != nullptr) {
            level.rows[place + i * columns].side = chunk.rows[i].side;
        } else if (i < size) {
            bands.target[place + i * columns] = convert<T>(chunk.rows[i].side);
            found |= is_finite(chunk.rows[i].side) ? 0 : Findings::UNSAFE;
        }
    }
    if (found != 0) {
        findings[system].note(found);
    }
}
