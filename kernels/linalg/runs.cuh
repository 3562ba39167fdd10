// Moves runs of adjacent elements, such as rows or whole small matrices, between global memory and registers.
//
// If each thread read its own run, a warp's access would touch 32 cache lines. So the warp reads the runs together,
// adjacent threads taking adjacent pieces, and then hands the pieces to their owners through shared memory. Stores go
// the other way. The whole warp must call, and a thread without a run passes null.
#pragma once

#include "common/lanes.cuh"
#include "common/packs.cuh"

// A thread passes up to this much through shared memory at a time.
constexpr int STAGED_BYTES = 128;

__device__ inline void* staging_of_warp() {
    // With room to pad each thread's share to an odd number of pieces, which spreads the shares over the banks.
    __shared__ Pack<char, 16> staging[RUN_THREADS * (STAGED_BYTES / 16 + 1)];
    return staging + threadIdx.x / WARP * WARP * (STAGED_BYTES / 16 + 1);
}

// The most elements that one access can move, if runs start at multiples of `length`.
template <class T>
__host__ __device__ constexpr int widest_piece(int length) {
    int piece = 16 / sizeof(T);
    while (length % piece != 0) {
        piece /= 2;
    }
    return piece;
}

// COUNT runs for each thread, of up to LENGTH elements, which start at multiples of PIECE.
template <class T, int COUNT, int LENGTH, int PIECE = widest_piece<T>(LENGTH)>
struct Runs {
    using Piece = Pack<T, PIECE>;
    static constexpr int PIECES = LENGTH / PIECE;
    static constexpr int STAGED = STAGED_BYTES / sizeof(Piece);

    // Where a piece that this thread moves belongs: to which thread, and where in that one's run and in the staging.
    struct Place {
        int owner, piece, staged;
    };

    static __device__ int batch_at(int first) { return min(STAGED, PIECES - first); }

    static __device__ Place place_of(int piece) {
        int first = piece / STAGED * STAGED;
        unsigned batch = batch_at(first);
        unsigned index = (piece - first) * WARP + threadIdx.x % WARP;
        int owner = index / batch, offset = index % batch;
        return {owner, first + offset, owner * static_cast<int>(batch | 1) + offset};
    }

    template <class Pointer>
    static __device__ Pointer address_of(int owner, Pointer own) {
        return Lanes<(PIECES > 1 ? WARP : 1)>::from(owner, own);
    }

    // Calls `write` and then `read` for each piece, a batch at a time, with this thread's own place for it.
    template <class Write, class Read>
    static __device__ void stage(Write write, Read read) {
        Piece* staging = static_cast<Piece*>(staging_of_warp());
#pragma unroll
        for (int first = 0; first < PIECES; first += STAGED) {
            Piece* own = staging + threadIdx.x % WARP * (batch_at(first) | 1);
#pragma unroll
            for (int piece = first; piece < first + batch_at(first); piece++) {
                write(piece, own[piece - first], staging[place_of(piece).staged]);
            }
            __syncwarp();
#pragma unroll
            for (int piece = first; piece < first + batch_at(first); piece++) {
                read(piece, own[piece - first], staging[place_of(piece).staged]);
            }
            __syncwarp();
        }
    }

    // Calls `put(run, index, element)`, with zeros for a null run and from `length` on.
    template <class Source, class Put>
    static __device__ void load(Source source_of, Put put, int length = LENGTH) {
        Piece moved[COUNT][PIECES];
#pragma unroll
        for (int run = 0; run < COUNT; run++) {
#pragma unroll
            for (int piece = 0; piece < PIECES; piece++) {
                Place place = place_of(piece);
                const T* source = address_of(place.owner, source_of(run));
                bool present = source != nullptr && place.piece * PIECE < length;
                moved[run][piece] = present ? load_pack<PIECE>(source + place.piece * PIECE) : Piece{};
            }
        }
#pragma unroll
        for (int run = 0; run < COUNT; run++) {
            stage([&](int piece, Piece&, Piece& others) { others = moved[run][piece]; },
                  [&](int piece, Piece own, Piece&) {
#pragma unroll
                      for (int index = 0; index < PIECE; index++) {
                          put(run, piece * PIECE + index, own.of[index]);
                      }
                  });
        }
    }

    // Writes `get(run, index)`. All of a warp's threads must pass the same `length`.
    template <class Target, class Get>
    static __device__ void store(Target target_of, Get get, int length = LENGTH) {
#pragma unroll
        for (int run = 0; run < COUNT; run++) {
            stage(
                [&](int piece, Piece& own, Piece&) {
                    Piece gathered;
#pragma unroll
                    for (int index = 0; index < PIECE; index++) {
                        gathered.of[index] = get(run, piece * PIECE + index);
                    }
                    own = gathered;
                },
                [&](int piece, Piece&, Piece others) {
                    Place place = place_of(piece);
                    T* target = address_of(place.owner, target_of(run));
                    if (target != nullptr && place.piece * PIECE < length) {
                        store_pack(target + place.piece * PIECE, others);
                    }
                });
        }
    }
};

// A row-major matrix of ROWS x COLUMNS that GROUP threads share: row i is in slot i / GROUP of member i % GROUP.
template <class T, int ROWS, int COLUMNS, int GROUP = 1>
struct Rows {
    static constexpr int SLOTS = (ROWS + GROUP - 1) / GROUP;

    // A thread that has the whole matrix moves it as one run.
    static constexpr int RUN_ROWS = GROUP == 1 ? ROWS : 1;
    using Dense = Runs<T, SLOTS / RUN_ROWS, RUN_ROWS * COLUMNS>;
    using Ragged = Runs<T, SLOTS, COLUMNS, 1>;

    T at[SLOTS][COLUMNS];

    static __device__ int row_in(int slot) { return slot * GROUP + Lanes<GROUP>::member(); }

    template <class Pointer>
    static __device__ auto starts_in(Pointer matrix, int64 stride) {
        return [=](int slot) {
            return matrix != nullptr && row_in(slot) < ROWS ? matrix + row_in(slot) * stride : nullptr;
        };
    }

    __device__ void load(const T* matrix) {
        Dense::load(starts_in(matrix, COLUMNS),
                    [&](int run, int index, T x) { at[run + index / COLUMNS][index % COLUMNS] = x; });
    }

    __device__ void store(T* matrix) const {
        Dense::store(starts_in(matrix, COLUMNS),
                     [&](int run, int index) { return at[run + index / COLUMNS][index % COLUMNS]; });
    }

    // The same for some columns of a wider matrix.
    __device__ void load(const T* matrix, int64 stride, int columns) {
        Ragged::load(starts_in(matrix, stride), [&](int slot, int j, T x) { at[slot][j] = x; }, columns);
    }

    __device__ void store(T* matrix, int64 stride, int columns) const {
        Ragged::store(starts_in(matrix, stride), [&](int slot, int j) { return at[slot][j]; }, columns);
    }

    // Calls `visit(i, j, entry)` for this thread's entries.
    template <class Visit>
    __device__ void each(Visit visit) {
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) {
                visit(row_in(slot), j, at[slot][j]);
            }
        }
    }

    __device__ bool is_all_finite() {
        bool finite = true;
        each([&](int, int, T x) { finite &= is_finite(x); });
        return !Lanes<GROUP>::any(!finite);
    }

    __device__ void blank_if(bool failed) {
        each([&](int, int, T& x) { x = failed ? not_a_number<T>() : x; });
    }
};

// Item number `item` of a dense batch, or null past its end.
template <class T>
__device__ T* item_of(T* batch, int64 item, int64 count, int elements) {
    return item < count ? batch + item * elements : nullptr;
}
