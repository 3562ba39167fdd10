// The threads that work on one item of a fused kernel: the device's half of Team.java.
//
// A block has ITEMS teams of SIZE threads. A team's members are neighbours or, ACROSS, the neighbours are the same
// member of adjacent items, which suits items that are columns. Teams within one warp wait only for that warp, and each
// warp has its own part of the shared memory. Otherwise the whole block waits. Either way, those that wait for each
// other must all make each call here.
#pragma once

#include "common/lanes.cuh"
#include "common/packs.cuh"

// From global to shared memory. Newer cards do that without holding up the thread, until `await_copies`.
template <int COUNT, class T>
__device__ void start_copy(T* target, const T* source) {
#if __CUDA_ARCH__ >= 800
    constexpr int BYTES = COUNT * sizeof(T);
    unsigned address = static_cast<unsigned>(__cvta_generic_to_shared(target));
    if constexpr (BYTES == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(source) : "memory");
    } else if constexpr (BYTES >= 4) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(source), "n"(BYTES) : "memory");
    } else
#endif
    {
        store_pack(target, load_pack<COUNT>(source));
    }
}

// Keeps the compiler from moving loads out of a loop, into more registers than there are.
__device__ inline void keep_loads_here() { asm volatile("" ::: "memory"); }

// The same pointer, as far as the compiler can tell a new one. It then loads a table's entries again where they are
// needed, and does not hold them in registers from their last use.
template <class T>
__device__ const T* afresh(const T* table) {
    // With a pointer to a struct of one byte, CUDA 13.0's compiler breaks its own code.
    const void* address = table;
    asm volatile("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    return static_cast<const T*>(address);
}

// The states of the members before one, joined, and those of all.
template <class State>
struct Prefix {
    State before, total;
};

// How an item's COUNT elements lie in shared memory: PITCH after the last item's, with a gap of PAD after each ROW.
// They are copied PIECE at a time.
template <int COUNT_, int PIECE_, int ROW, int PAD, int PITCH_>
struct Staging {
    static constexpr int PIECE = PIECE_, PIECES = (COUNT_ + PIECE_ - 1) / PIECE_, PITCH = PITCH_;

    static __device__ int place_of(unsigned element) { return element + element / ROW * PAD; }
};

template <int SIZE, int ITEMS_, bool ACROSS>
struct ItemTeam {
    static constexpr int ITEMS = ITEMS_, BLOCK = SIZE * ITEMS;
    static constexpr bool IN_WARP = !ACROSS && SIZE <= WARP;
    static constexpr int SHARERS = IN_WARP ? WARP / SIZE : ITEMS;

    // The members whose states meet by shuffles, and the number of such parts of a team.
    static constexpr int LANES = ACROSS ? 1 : IN_WARP ? SIZE : WARP, PARTS = SIZE / LANES;

    static __device__ int member() { return ACROSS ? threadIdx.x / ITEMS : threadIdx.x % SIZE; }

    // Which item of the block.
    static __device__ unsigned place() { return ACROSS ? threadIdx.x % ITEMS : threadIdx.x / SIZE; }

    static __device__ void sync() { IN_WARP ? __syncwarp() : __syncthreads(); }

    // This item's share of an array in shared memory, once everyone has finished with what lay there before. Those
    // that wait for each other have BYTES in all, of which the array begins at START. ACROSS, the items interleave.
    template <class T, int BYTES, int START, int PITCH>
    static __device__ T* claim() {
        sync();
        T* array = reinterpret_cast<T*>(shared_memory() + (IN_WARP ? threadIdx.x / WARP * BYTES : 0) + START);
        return array + (ACROSS ? place() : place() % SHARERS * PITCH);
    }

    // Calls `move(shared, global)` for each piece. A team too small to fill two sectors is helped by its whole warp.
    template <class Layout, class T, class Global, class Move>
    static __device__ void each_piece(T* shared, Global* global, Move move) {
        constexpr bool IS_HELPED = SIZE * Layout::PIECE * sizeof(T) < 64 && SIZE < WARP;
        constexpr int MOVERS = IS_HELPED ? WARP : SIZE, PIECES = Layout::PIECES * (IS_HELPED ? SHARERS : 1);
#pragma unroll 16
        for (int first = 0; first < PIECES; first += MOVERS) {
            unsigned piece = first + threadIdx.x % MOVERS;
            int owner = IS_HELPED ? piece / Layout::PIECES : 0;
            unsigned element = (piece - owner * Layout::PIECES) * Layout::PIECE;
            Global* item = IS_HELPED ? Lanes<WARP>::from(owner * SIZE, global) : global;
            int away = IS_HELPED ? (owner - static_cast<int>(place() % SHARERS)) * Layout::PITCH : 0;
            if (piece < PIECES) {
                move(shared + away + Layout::place_of(element), item, element);
            }
        }
    }

    template <class Layout, class T>
    static __device__ void copy_in(T* shared, const T* global) {
        each_piece<Layout>(shared, global, [](T* target, const T* item, unsigned element) {
            start_copy<Layout::PIECE>(target, item + element);
        });
    }

    static __device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        sync();
    }

    template <class Layout, class T>
    static __device__ void copy_out(T* shared, T* global, bool wanted) {
        sync();
        each_piece<Layout>(shared, wanted ? global : nullptr, [](T* source, T* item, unsigned element) {
            if (item != nullptr) {
                store_pack(item + element, load_pack<Layout::PIECE>(source));
            }
        });
    }

    // `parts` is claimed memory with a state for each part of the team, or null if it has only one.
    template <class Reducer, class State>
    static __device__ Prefix<State> over_parts(State of_part, bool writes, State* parts) {
        Prefix<State> prefix = {Reducer::identity(), of_part};
        if constexpr (PARTS > 1) {
            constexpr int SPACING = ACROSS ? ITEMS : 1;
            if (writes) {
                parts[member() / LANES * SPACING] = of_part;
            }
            sync();
            prefix.total = parts[0];
#pragma unroll 8
            for (int part = 1; part < PARTS; part++) {
                prefix.before = part == member() / LANES ? prefix.total : prefix.before;
                prefix.total = Reducer::join(prefix.total, parts[part * SPACING]);
            }
        }
        return prefix;
    }

    // All the members' states, joined. A maximum's join does not commute for signed zeros, so the first member's
    // counts.
    template <class Reducer, class State>
    static __device__ State fold(State own, State* parts = nullptr) {
        State of_part = Lanes<LANES>::fold(own, [](State a, State b) { return Reducer::join(a, b); });
        return over_parts<Reducer>(PARTS == 1 ? Lanes<LANES>::from(0, of_part) : of_part, member() % LANES == 0, parts)
            .total;
    }

    template <class Reducer, class State>
    static __device__ Prefix<State> scan(State own, State* parts = nullptr) {
        int lane = member() % LANES;
#pragma unroll
        for (int distance = 1; distance < LANES; distance *= 2) {
            State earlier = Lanes<LANES>::from(lane - distance + LANES, own);
            own = lane >= distance ? Reducer::join(earlier, own) : own;
        }
        State within = Lanes<LANES>::from(lane - 1 + LANES, own);
        within = lane > 0 ? within : Reducer::identity();
        Prefix<State> prefix = over_parts<Reducer>(Lanes<LANES>::from(LANES - 1, own), lane == 0, parts);
        return {PARTS > 1 ? Reducer::join(prefix.before, within) : within, prefix.total};
    }
};
