// A = U S V' for a batch of row-major matrices that are not wide, and so small that a thread takes one. The method is
// that of svd.cu. U has BASIS columns, and with none there is no V either.
#include "linalg/jacobi.cuh"
#include "linalg/tiny.cuh"

// Returns whether it rotated anything.
template <class T, int ROWS, int COLUMNS>
__device__ bool sweep(Rows<T, ROWS, COLUMNS>& a, Rows<T, COLUMNS, COLUMNS>& v) {
    bool rotated = false;
    each_pair<COLUMNS>([&](int p, int q) {
        Products<T> sums = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            sums.add(a.at[i][p], a.at[i][q]);
        }
        if (sums.template need_rotation<T>(ROWS)) {
            Rotation<T> rotation(sums.alpha, sums.beta, sums.gamma);
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                rotation.apply(a.at[i][p], a.at[i][q]);
                if (i < COLUMNS) {
                    rotation.apply(v.at[i][p], v.at[i][q]);
                }
            }
            rotated = true;
        }
    });
    return rotated;
}

template <class T, int ROWS, int COLUMNS, int BASIS>
__global__ void __launch_bounds__(RUN_THREADS)
    tiny_svd(const T* __restrict__ all_a, T* __restrict__ all_u, RealOf<T>* __restrict__ all_values,
             T* __restrict__ all_vh, ItemStatus* __restrict__ statuses, int64 count) {
    using Real = RealOf<T>;
    int64 item = global_thread();
    Rows<T, ROWS, COLUMNS> a;
    a.load(item_of(all_a, item, count, ROWS * COLUMNS));
    bool finite = a.is_all_finite();
    Real scale = normalise(a, [](int) { return true; });
    auto v = identity<T, COLUMNS, COLUMNS>();
    ItemStatus status = sweep_until_still(finite, [&] { return sweep(a, v); });

    Rows<Real, 1, COLUMNS> values;
    values.each([&](int, int column, Real& value) {
        Real own_scale = normalise(a, [&](int j) { return j == column; }), sum = 0;
        a.each([&](int, int j, T entry) { sum = j == column ? sum + squared_magnitude(entry) : sum; });
        value = sqrt(sum) * own_scale;
    });
    each_pair<COLUMNS>([&](int p, int q) {
        bool disordered = values.at[0][p] < values.at[0][q];
        exchange_columns_if(disordered, values, p, q);
        exchange_columns_if(disordered, a, p, q);
        exchange_columns_if(disordered, v, p, q);
    });
    values.each([&](int, int, Real& value) { value *= scale; });
    values.blank_if(status != STATUS_OK);
    values.store(item_of(all_values, item, count, COLUMNS));
    if constexpr (BASIS > 0) {
        auto u = factorise_qr<BASIS>(a);
        u.each(
            [&](int, int j, T& entry) { entry = j < COLUMNS && real_part(a.at[j][j % COLUMNS]) < 0 ? -entry : entry; });
        Rows<T, COLUMNS, COLUMNS> vh;
        vh.each([&](int i, int j, T& entry) { entry = conjugate(v.at[j][i]); });
        u.blank_if(status != STATUS_OK);
        vh.blank_if(status != STATUS_OK);
        u.store(item_of(all_u, item, count, ROWS * BASIS));
        vh.store(item_of(all_vh, item, count, COLUMNS * COLUMNS));
    }
    if (item < count) {
        statuses[item] = status;
    }
}
