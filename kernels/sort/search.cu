// For each value, how many entries of a sorted table lie before it or, if the target holds bools, whether the next
// entry equals it.
//
// The answer is the table's length if its last entry does. Otherwise it is found bit by bit, from the highest. The keys
// that the first `levels` bits can ask for are kept in shared memory as a tree, level after level, so that the threads
// of a warp seldom meet in a bank. The other bits read the table itself. A block takes `span` of one job's values, and
// each thread follows several at once.
#include "common/packs.cuh"
#include "sort/keys.cuh"

template <class Bits, int PARTS>
struct SearchKey {
    KeyOf<Bits> value;

    static __device__ SearchKey of(SortKeys<Bits> order, Pack<Bits, 1> number) { return {order.key_of(number.of[0])}; }
    static __device__ SearchKey largest() { return {~KeyOf<Bits>{0}}; }
    __device__ SearchKey plus(int step) const { return {value + step}; }
    __device__ bool operator<(SearchKey other) const { return value < other.value; }
};

// Of a complex number. The three largest major keys stand for NaN in its imaginary part, in its real part, and in both.
template <class Bits>
struct SearchKey<Bits, 2> {
    static constexpr Bits OF_NAN = SortKeys<Bits>::LARGEST;
    Bits major, minor;

    static __device__ SearchKey of(SortKeys<Bits> order, Pack<Bits, 2> number) {
        Bits re = order.key_of(number.of[0]), im = order.key_of(number.of[1]);
        int nans = 2 * (re == OF_NAN) + (im == OF_NAN);
        return {nans == 0 ? re : OF_NAN - 3 + nans, im == OF_NAN ? re : im};
    }
    static __device__ SearchKey largest() { return {OF_NAN, OF_NAN}; }
    __device__ SearchKey plus(int step) const { return {major, minor + step}; }
    __device__ bool operator<(SearchKey other) const {
        return major == other.major ? minor < other.minor : major < other.major;
    }
};

template <class Bits, int PARTS, class Target>
__global__ void __launch_bounds__(SEARCH_THREADS)
    search(int64 first_block, const Pack<Bits, PARTS>* __restrict__ table, const Pack<Bits, PARTS>* __restrict__ values,
           Target* __restrict__ target, int64 length, int64 table_stride, int64 count, int64 values_stride, int64 span,
           int64 blocks_per_job, int64 steps, int64 levels, int64 right, KeyFields fields) {
    using Key = SearchKey<Bits, PARTS>;
    constexpr int ITEMS = 4;
    SortKeys<Bits> order(fields);
    int64 job = (first_block + blockIdx.x) / blocks_per_job;
    int64 start = (first_block + blockIdx.x - job * blocks_per_job) * span, end = min(start + span, count);
    table += job * table_stride;
    values += job * values_stride;
    target += job * count;

    // Node 1 is the root, and node n has the children 2n and 2n + 1.
    Key* tree = reinterpret_cast<Key*>(shared_memory());
    int leaves = 1 << levels, table_steps = static_cast<int>(steps - levels);
    for (int node = threadIdx.x + 1; node < leaves; node += SEARCH_THREADS) {
        int level = 31 - __clz(node);
        int64 reach = static_cast<int64>(2 * (node - (1 << level)) + 1) << (steps - 1 - level);
        tree[node] = reach < length ? Key::of(order, table[reach - 1]) : Key::largest();
    }
    Key last = Key::of(order, table[length - 1]);
    __syncthreads();

    for (int64 first = start + threadIdx.x; first < end; first += ITEMS * SEARCH_THREADS) {
        // What an entry must be less than. It wraps only for the largest key, which the last entry settles.
        Key bounds[ITEMS];
        bool is_past[ITEMS];
        int nodes[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            Key key = Key::of(order, values[min(first + item * SEARCH_THREADS, end - 1)]);
            is_past[item] = right ? !(key < last) : last < key;
            bounds[item] = key.plus(static_cast<int>(right));
            nodes[item] = 1;
        }
        for (int level = static_cast<int>(levels); level > 0; level--) {
#pragma unroll
            for (int item = 0; item < ITEMS; item++) {
                nodes[item] = 2 * nodes[item] + (tree[nodes[item]] < bounds[item]);
            }
        }
        int64 found[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            found[item] = static_cast<int64>(nodes[item] - leaves) << table_steps;
        }
#pragma unroll 1
        for (int64 step = (int64{1} << table_steps) >> 1; step > 0; step >>= 1) {
#pragma unroll
            for (int item = 0; item < ITEMS; item++) {
                int64 reach = found[item] + step;
                bool is_before = Key::of(order, table[min(reach, length) - 1]) < bounds[item];
                found[item] = is_before & (reach < length) ? reach : found[item];
            }
        }
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int64 answer = is_past[item] ? length : found[item];
            if constexpr (sizeof(Target) == sizeof(boolean)) {
                Key next = Key::of(order, table[min(answer, length - 1)]);
                answer = !(next < bounds[item]) && !(bounds[item] < next);
            }
            if (first + item * SEARCH_THREADS < end) {
                target[first + item * SEARCH_THREADS] = convert<Target>(answer);
            }
        }
    }
}
