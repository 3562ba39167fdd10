// What the two LU kernels share: choosing a pivot, and the determinant that the pivots make.
#pragma once

#include "linalg/scaling.cuh"
#include "reduce/reducers.cuh"

// A row's bid to be the pivot, among up to 2^BITS rows. The largest bid has the largest entry, to three digits or more,
// and names its row, so one integer maximum is the whole search. Ties go to the first row, and a bid is never 0.
template <int BITS>
struct Bid {
    static constexpr unsigned ROW_MASK = (1u << BITS) - 1;
    static constexpr unsigned LOW_MASK = 2 * ROW_MASK + 1;

    // Rounding up keeps the tiniest entry above zero.
    template <class T>
    static __device__ unsigned of(T entry, int row) {
        return ((magnitude(entry) + LOW_MASK) | LOW_MASK) - row;
    }

    static __device__ int row_of(unsigned bid) { return ~bid & ROW_MASK; }

    static __device__ bool is_zero(unsigned bid) { return bid <= LOW_MASK; }
};

__device__ inline ItemStatus status_of_lu(bool finite, bool singular) {
    return !finite ? STATUS_NON_FINITE : singular ? STATUS_SINGULAR : STATUS_OK;
}

template <class T>
using PivotProduct = reducer::Product<Wide<T>>;

template <class T>
struct Determinant {
    typename PivotProduct<T>::State product;
    ItemStatus status;

    __device__ T value() const { return unless_failed(PivotProduct<T>::finish(product)); }

    __device__ T sign() const { return unless_failed(product.mantissa / convert<Wide<T>>(size())); }

    // Of its size.
    __device__ RealOf<T> logarithm() const {
        double plain = log(size()) + static_cast<double>(product.exponent) * complex_math::LN_2;
        return status == STATUS_NON_FINITE ? not_a_number<RealOf<T>>()
                                           : convert<RealOf<T>>(status == STATUS_SINGULAR ? -infinity() : plain);
    }

    __device__ double size() const { return sqrt(squared_magnitude(product.mantissa)); }

    __device__ T unless_failed(Wide<T> x) const {
        return status == STATUS_NON_FINITE ? not_a_number<T>() : status == STATUS_SINGULAR ? T{} : convert<T>(x);
    }
};

// Writes the determinant to `values` or, if `logarithms` is not null, its sign there and the logarithm of its size
// here.
template <class T>
struct Determinants {
    T* values;
    RealOf<T>* logarithms;

    __device__ void write(int64 item, typename PivotProduct<T>::State product, ItemStatus status) const {
        Determinant<T> determinant{product, status};
        values[item] = logarithms == nullptr ? determinant.value() : determinant.sign();
        if (logarithms != nullptr) {
            logarithms[item] = determinant.logarithm();
        }
    }
};
