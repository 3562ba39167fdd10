// A stable merge sort of dense lines that fit a block's shared memory.
//
// Each thread holds a run of adjacent keys in registers, and sorts it by exchanging neighbours. A line has a team of as
// many threads as it needs, and a block has several teams. In each round, the team's runs merge in pairs through shared
// memory: a thread finds by bisection where its share of the merged run begins in both (the merge path of Odeh and
// others, 2012), and merges that share into its registers. Lines that are shorter than a run share a thread, which then
// exchanges nothing across their ends. Slots past a team's elements hold the largest key, and so stay last.
//
// Keys carry the slot that they came from only if positions are wanted, or if the block has met an element that its
// key cannot give back.
#include "common/packs.cuh"
#include "sort/keys.cuh"

// For numbers below 2^16, and a divisor from 2 up.
struct SmallDivisor {
    uint32 value, inverse;

    __device__ explicit SmallDivisor(int divisor) : value(divisor), inverse(0xffffffffu / value + 1) {}

    __device__ int quotient(int number) const { return __umulhi(number, inverse); }
    __device__ int remainder(int number) const { return number - quotient(number) * value; }
};

// One thread's keys. RUN is odd, so that the threads of a warp find theirs in different banks.
template <class Key, int RUN, bool CARRIES>
struct Run {
    Key* shared_keys;
    uint16* shared_origins;
    Key keys[RUN];
    int origins[RUN];

    __device__ Run(Key* all_keys, uint16* all_origins) : shared_keys(all_keys), shared_origins(all_origins) {
#pragma unroll
        for (int item = 0; item < RUN; item++) {
            origins[item] = threadIdx.x * RUN + item;
            keys[item] = shared_keys[origins[item]];
        }
    }

    __device__ void exchange_neighbours(int first, unsigned line_starts) {
#pragma unroll
        for (int item = first; item < RUN; item += 2) {
            if (keys[item] < keys[item - 1] && !(line_starts >> item & 1)) {
                exchange(keys[item], keys[item - 1]);
                exchange(origins[item], origins[item - 1]);
            }
        }
    }

    __device__ void sort(int length) {
        unsigned line_starts = 0;
#pragma unroll 1
        for (int item = length; item < RUN; item += length) {
            line_starts |= 1u << item;
        }
#pragma unroll 1
        for (int done = 0; done < min(length, RUN); done += 2) {
            exchange_neighbours(1, line_starts);
            exchange_neighbours(2, line_starts);
        }
    }

    __device__ void publish() const {
#pragma unroll
        for (int item = 0; item < RUN; item++) {
            shared_keys[threadIdx.x * RUN + item] = keys[item];
            if constexpr (CARRIES) {
                shared_origins[threadIdx.x * RUN + item] = static_cast<uint16>(origins[item]);
            }
        }
        __syncthreads();
    }

    // Takes its share of the two runs that lie between three slots. It may read the slot `end`, but does not use it.
    __device__ void merge(int start, int middle, int end) {
        int own = threadIdx.x * RUN;
        int left = max(start, own - (end - middle));
        for (int most = min(own, middle); left < most;) {
            int tried = (left + most) >> 1;
            bool is_taken = shared_keys[tried] <= shared_keys[middle + own - 1 - tried];
            left = is_taken ? tried + 1 : left;
            most = is_taken ? most : tried;
        }
        int right = middle + own - left;
        Key left_key = shared_keys[left], right_key = shared_keys[right];
#pragma unroll
        for (int item = 0; item < RUN; item++) {
            bool takes_right = right < end && (left >= middle || right_key < left_key);
            int taken = takes_right ? right : left;
            keys[item] = takes_right ? right_key : left_key;
            if constexpr (CARRIES) {
                origins[item] = shared_origins[taken];
            }
            Key next = shared_keys[taken + 1];
            left_key = takes_right ? left_key : next;
            right_key = takes_right ? next : right_key;
            left += !takes_right;
            right += takes_right;
        }
    }
};

template <int RUN, bool CARRIES, class Key>
__device__ void sort_slots(Key* keys, uint16* origins, int length, int team_size) {
    Run<Key, RUN, CARRIES> run(keys, origins);
    run.sort(length);
    run.publish();
    int member = threadIdx.x % team_size, team_start = threadIdx.x - member, team_end = team_start + team_size;
    for (int width = 1; width < team_size; width *= 2) {
        int first = team_start + (member & -(2 * width));
        // The block's last few threads may be too few for a team.
        if (team_end <= blockDim.x) {
            run.merge(first * RUN, min(first + width, team_end) * RUN, min(first + 2 * width, team_end) * RUN);
        }
        __syncthreads();
        run.publish();
    }
}

// A team has `team_span` elements, which are whole lines. Shared memory has a key for each slot and one more, and then
// an origin for each slot. The target or the positions may be null.
template <class Bits, int RUN>
__global__ void __launch_bounds__(MERGE_SORT_THREADS, 2)
    merge_sort(int64 first_block, const Bits* __restrict__ source, Bits* __restrict__ target,
               int64* __restrict__ positions, int64 elements, int64 line_length, int64 team_size, int64 team_span,
               int64 block_span, KeyFields fields) {
    using Key = KeyOf<Bits>;
    SortKeys<Bits> order(fields);
    Key* keys = reinterpret_cast<Key*>(shared_memory());
    uint16* origins = reinterpret_cast<uint16*>(keys + blockDim.x * RUN + 1);
    int64 start = (first_block + blockIdx.x) * block_span;
    source += start;
    int count = static_cast<int>(min(block_span, elements - start));
    int length = static_cast<int>(line_length), team = static_cast<int>(team_size), span = static_cast<int>(team_span);
    SmallDivisor team_slots(team * RUN);
    // No less than `count` for a slot that has none.
    auto element_in = [&](int slot) {
        int offset = team_slots.remainder(slot);
        return offset < span ? team_slots.quotient(slot) * span + offset : count;
    };

    Bits read[RUN];
    unsigned present = 0;
#pragma unroll
    for (int item = 0; item < RUN; item++) {
        int element = element_in(item * blockDim.x + threadIdx.x);
        read[item] = element < count ? source[element] : 0;
        present |= element < count ? 1u << item : 0;
    }
    bool is_lossy = false;
#pragma unroll
    for (int item = 0; item < RUN; item++) {
        Key key = order.key_of(read[item]);
        is_lossy |= order.bits_of(key) != read[item];
        keys[item * blockDim.x + threadIdx.x] = present >> item & 1 ? key : ~Key{0};
    }

    if (!__syncthreads_or(is_lossy || positions != nullptr)) {
        sort_slots<RUN, false>(keys, origins, length, team);
        for (int slot = threadIdx.x; slot < blockDim.x * RUN; slot += blockDim.x) {
            if (int element = element_in(slot); element < count) {
                target[start + element] = order.bits_of(keys[slot]);
            }
        }
        return;
    }
    sort_slots<RUN, true>(keys, origins, length, team);
    SmallDivisor line(length);
    for (int slot = threadIdx.x; slot < blockDim.x * RUN; slot += blockDim.x) {
        if (int element = element_in(slot); element < count) {
            int origin = element + origins[slot] - slot;
            if (positions != nullptr) {
                positions[start + element] = line.remainder(origin);
            }
            if (target != nullptr) {
                target[start + element] = source[origin];
            }
        }
    }
}
