// A = Q R for a batch of row-major matrices so small that a thread takes one. Q has BASIS columns.
#include "linalg/tiny.cuh"

template <class T, int ROWS, int COLUMNS, int BASIS>
__global__ void __launch_bounds__(RUN_THREADS)
    tiny_qr(const T* __restrict__ all_a, T* __restrict__ all_q, T* __restrict__ all_r,
            ItemStatus* __restrict__ statuses, int64 count) {
    int64 item = global_thread();
    Rows<T, ROWS, COLUMNS> a;
    a.load(item_of(all_a, item, count, ROWS * COLUMNS));
    bool finite = a.is_all_finite();
    // Scaling a column scales that of R, and leaves Q alone.
    RealOf<T> scales[COLUMNS];
#pragma unroll
    for (int column = 0; column < COLUMNS; column++) {
        scales[column] = normalise(a, [&](int j) { return j == column; });
    }
    auto q = factorise_qr<BASIS>(a);
    Rows<T, BASIS, COLUMNS> r;
    r.each([&](int i, int j, T& entry) { entry = j >= i ? a.at[i][j] * scales[j] : T{}; });

    q.blank_if(!finite);
    r.blank_if(!finite);
    q.store(item_of(all_q, item, count, ROWS * BASIS));
    r.store(item_of(all_r, item, count, BASIS * COLUMNS));
    if (item < count) {
        statuses[item] = finite ? STATUS_OK : STATUS_NON_FINITE;
    }
}
