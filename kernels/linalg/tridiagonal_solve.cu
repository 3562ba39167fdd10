// Solves tridiagonal systems by elimination with partial pivoting. A thread takes one column of one system.
//
// Each step has two rows: what is left of the earlier ones, and the next of the matrix. The one with the larger first
// entry becomes a row of U, which has three entries and a right-hand side. Those rows go to `upper`, as [row][task], so
// that neighbouring threads write and read side by side. The matrix is read several rows at a time, which uses each
// sector of the cache whole and lets the reads overlap.
#include "linalg/band.cuh"

template <class T>
__device__ RealOf<T> pivot_size(T x) {
    return fabs(real_part(x)) + fabs(imaginary_part(x));
}

// It skips the systems that `findings`, if there are any, show tridiagonal_chunks.cu to have solved.
template <class T>
__global__ void __launch_bounds__(TRIDIAGONAL_THREADS)
    solve_tridiagonal(int64 first_block, ItemStatus* __restrict__ statuses, BandRow<T>* __restrict__ upper,
                      const Findings* findings, int64 tasks, const __grid_constant__ Bands<T> bands,
                      const __grid_constant__ LoopNest<4> systems) {
    constexpr int ROWS = 32 / sizeof(T);
    int64 task = first_block * TRIDIAGONAL_THREADS + global_thread();
    if (task >= tasks) {
        return;
    }
    int64 order = bands.order, columns = bands.columns, system = task / columns, column = task - system * columns;
    if (findings != nullptr && findings[system].show_solved()) {
        statuses[system] = STATUS_OK;
        return;
    }
    auto at = systems.locate(system);
    auto row_at = [&](int64 row) { return bands.row_at(at, row, column); };

    BandRow<T> top = row_at(0), held{top.second, top.third, T{}, top.side};
    bool is_clean = is_finite(top.second) && is_finite(top.third), is_singular = false;
    for (int64 first = 1; first < order; first += ROWS) {
        BandRow<T> rows[ROWS];
#pragma unroll
        for (int step = 0; step < ROWS; step++) {
            rows[step] = row_at(min(first + step, order - 1));
        }
#pragma unroll
        for (int step = 0; step < ROWS; step++) {
            if (first + step < order) {
                BandRow<T> other = rows[step];
                is_clean &= is_finite(other.first) && is_finite(other.second) && is_finite(other.third);
                if (pivot_size(other.first) > pivot_size(held.first)) {
                    exchange(held, other);
                }
                is_singular |= held.first == T{};
                upper[(first + step - 1) * tasks + task] = held;
                T factor = other.first / held.first;
                held = {minus_product(other.second, factor, held.second),
                        minus_product(other.third, factor, held.third), T{},
                        minus_product(other.side, factor, held.side)};
            }
        }
    }
    upper[(order - 1) * tasks + task] = held;
    ItemStatus status = !is_clean ? STATUS_NON_FINITE : is_singular || held.first == T{} ? STATUS_SINGULAR : STATUS_OK;
    if (column == 0) {
        statuses[system] = status;
    }

    T* target = bands.target + system * order * columns + column;
    T next{}, after_next{};
    for (int64 last = order - 1; last >= 0; last -= ROWS) {
        BandRow<T> rows[ROWS];
#pragma unroll
        for (int step = 0; step < ROWS; step++) {
            rows[step] = upper[max(last - step, int64{0}) * tasks + task];
        }
#pragma unroll
        for (int step = 0; step < ROWS; step++) {
            BandRow<T> row = rows[step];
            T solution = minus_product(minus_product(row.side, row.third, after_next), row.second, next) / row.first;
            after_next = next;
            next = solution;
            if (last >= step) {
                target[(last - step) * columns] = status == STATUS_OK ? solution : not_a_number<T>();
            }
        }
    }
}
