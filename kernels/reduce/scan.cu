// Running sums or products along lines of any stride, in a fixed order.
//
// A squad takes a chunk of a line at a time, in ROUNDS rounds of WIDTH adjacent elements for each member. It reads the
// whole chunk first, so that those reads are in flight together, and scans each round with shuffles.
#include "common/team.cuh"
#include "reduce/reducers.cuh"

// The loop nest that comes with it finds each line's start in the source and in the target.
struct Lines {
    int64 count, length, source_stride, target_stride;
};

template <class Reducer, class Total, int WIDTH, int ROUNDS>
struct Chunk {
    using State = typename Reducer::State;

    Squad squad;
    // Of the chunk's elements, and of those from its start to the end of the line or part.
    int64 first;
    int size;
    State states[ROUNDS][WIDTH];

    __device__ Chunk(Squad squad, int64 first, int64 end)
        : squad(squad), first(first), size(static_cast<int>(max(0LL, min(end - first, 1LL << 30)))) {}

    __device__ int index_of(int round) const { return (round * squad.size + squad.member) * WIDTH; }

    template <class T>
    __device__ bool is_packed(const T* start, int64 stride) const {
        return WIDTH > 1 && stride == 1 && size >= ROUNDS * WIDTH * squad.size &&
               reinterpret_cast<uint64>(start) % alignof(Pack<T, WIDTH>) == 0;
    }

    template <class Source>
    __device__ void read(const Source* line, int64 stride) {
        const Source* start = line + first * stride;
        Pack<Source, WIDTH> packs[ROUNDS];
        if (is_packed(start, stride)) {
#pragma unroll
            for (int round = 0; round < ROUNDS; round++) {
                packs[round] = load_words<WIDTH>(start + index_of(round));
            }
        } else {
            each([&](int round, int lane, int index) {
                packs[round].of[lane] = index < size ? start[index * stride] : Source{};
            });
        }
        each([&](int round, int lane, int index) {
            states[round][lane] =
                index < size ? Reducer::lift(convert<Total>(packs[round].of[lane]), 0) : Reducer::identity();
        });
    }

    // Of the whole chunk, which is quicker to find than the running totals.
    __device__ State total() const {
        State sum = Reducer::identity();
        each([&](int round, int lane, int) { sum = reducer::join_few<Reducer>(sum, states[round][lane]); });
        return squad.fold(sum, [](State a, State b) { return Reducer::join(a, b); });
    }

    // Makes each state the total up to its element, and returns the last. Rounds that cannot be skipped overlap.
    template <bool SKIPS_EMPTY_ROUNDS>
    __device__ State scan() {
        State carry = Reducer::identity();
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
            for (int lane = 1; lane < WIDTH; lane++) {
                states[round][lane] = reducer::join_few<Reducer>(states[round][lane - 1], states[round][lane]);
            }
            State own = states[round][WIDTH - 1], before = carry;
            if (!SKIPS_EMPTY_ROUNDS || (round * WIDTH * squad.size < size && squad.size > 1)) {
                for (int distance = 1; distance < squad.size; distance *= 2) {
                    State earlier = squad.from(squad.member - distance, own);
                    own = squad.member >= distance ? reducer::join_few<Reducer>(earlier, own) : own;
                }
                State earlier = squad.from(squad.member - 1, own);
                before = squad.member > 0 ? reducer::join_few<Reducer>(carry, earlier) : carry;
                own = squad.from(squad.size - 1, own);
            }
            carry = Reducer::join(carry, own);
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++) {
                states[round][lane] = reducer::join_few<Reducer>(before, states[round][lane]);
            }
        }
        return carry;
    }

    // `before` is the total of the line's earlier chunks.
    template <class Target>
    __device__ void write(Target* line, int64 stride, State before) {
        Target* start = line + first * stride;
        Pack<Target, WIDTH> packs[ROUNDS];
        each([&](int round, int lane, int) {
            packs[round].of[lane] =
                convert<Target>(Reducer::finish(reducer::join_few<Reducer>(before, states[round][lane])));
        });
        if (is_packed(start, stride)) {
#pragma unroll
            for (int round = 0; round < ROUNDS; round++) {
                store_words(start + index_of(round), packs[round]);
            }
        } else {
            each([&](int round, int lane, int index) {
                if (index < size) {
                    start[index * stride] = packs[round].of[lane];
                }
            });
        }
    }

    template <class Work>
    __device__ void each(Work work) const {
#pragma unroll
        for (int element = 0; element < ROUNDS * WIDTH; element++) {
            work(element / WIDTH, element % WIDTH, index_of(element / WIDTH) + element % WIDTH);
        }
    }
};

// For many lines. Each is cut into parts of `span`, and a squad walks each (part, line). A squad of one suits columns:
// its neighbours then read the neighbouring columns.
//
// Lines of several parts take two calls. The first only writes each task's total, as [part][line]. In the second, a
// task starts from the totals of the parts before it, of which there are no more than it has elements.
template <class Reducer, class Source, class Total, class Target, int WIDTH, int ROUNDS>
__global__ void __launch_bounds__(SCAN_THREADS)
    scan(const Source* __restrict__ source, Target* __restrict__ target, typename Reducer::State* totals,
         int64 totals_only, int64 tasks, int64 span, int64 squad_size, Lines lines,
         const __grid_constant__ LoopNest<2> starts) {
    Squad squad(squad_size);
    int64 task = global_thread() >> (__ffs(squad.size) - 1);
    // The squads of a warp have equal lines and shuffle in step, which is far quicker than each by itself.
    squad.lanes = __ballot_sync(WHOLE_WARP, task < tasks);
    if (task >= tasks) {
        return;
    }
    int64 part = tasks == lines.count ? 0 : task / lines.count, line = task - part * lines.count;
    int64 end = min((part + 1) * span, lines.length);
    auto offsets = starts.locate(line);
    auto carry = Reducer::identity();
#pragma unroll 8
    for (int64 earlier = 0; !totals_only && earlier < part; earlier++) {
        carry = Reducer::join(carry, totals[earlier * lines.count + line]);
    }
    for (int64 first = part * span; first < end; first += ROUNDS * WIDTH * squad.size) {
        Chunk<Reducer, Total, WIDTH, ROUNDS> chunk(squad, first, end);
        chunk.read(source + offsets.of[0], lines.source_stride);
        auto total = chunk.template scan<true>();
        if (!totals_only) {
            chunk.write(target + offsets.of[1], lines.target_stride, carry);
        }
        carry = Reducer::join(carry, total);
    }
    if (totals_only) {
        totals[task] = carry;
    }
}

// A state that one block leaves for later ones, in memory that starts as zeros. Each word has half of its bits for
// the state, and one to say that it has been written, so no fence is needed.
template <class State>
struct Notice {
    static constexpr int WORDS = sizeof(State) / sizeof(uint32);

    volatile uint64 words[WORDS];

    __device__ void post(State state) {
        uint32 halves[WORDS];
        memcpy(halves, &state, sizeof(State));
#pragma unroll
        for (int word = 0; word < WORDS; word++) {
            words[word] = 1ULL << 32 | halves[word];
        }
    }

    __device__ State await() const {
        uint32 halves[WORDS];
        for (bool is_whole = false; !is_whole;) {
            is_whole = true;
#pragma unroll
            for (int word = 0; word < WORDS; word++) {
                uint64 read = words[word];
                halves[word] = static_cast<uint32>(read);
                is_whole &= read >> 32 != 0;
            }
        }
        State state;
        memcpy(&state, halves, sizeof(State));
        return state;
    }
};

// One level of a line's notices. They are a tree, level after level, in which each has the total of 32 on the level
// below. The last tile beneath a notice posts it.
template <class Reducer>
struct Level {
    using State = typename Reducer::State;

    Notice<State>* notices;
    // How many it has, and which of them lies above the block's tile.
    unsigned count, own;

    __device__ Level above() const { return {notices + count, (count + WARP - 1) / WARP, own / WARP}; }

    // The total of the earlier ones among its own 32, for a whole warp.
    __device__ State siblings() const {
        unsigned lane = threadIdx.x % WARP, place = own % WARP;
        State earlier = lane < place ? notices[own - place + lane].await() : Reducer::identity();
        __syncwarp();
        return Lanes<WARP>::fold(earlier, [](State a, State b) { return Reducer::join(a, b); });
    }
};

// For long lines, in one pass. A block takes a tile, with a chunk for each warp, and waits for the totals of earlier
// blocks, which a GPU starts first. Each line has `notices_per_line`.
template <class Reducer, class Source, class Total, class Target, int WIDTH, int ROUNDS>
__global__ void __launch_bounds__(SCAN_THREADS)
    chained_scan(const Source* __restrict__ source, Target* __restrict__ target,
                 Notice<typename Reducer::State>* notices, int64 notices_per_line, int64 tiles, Lines lines,
                 const __grid_constant__ LoopNest<2> starts) {
    using State = typename Reducer::State;
    constexpr int WARPS = SCAN_THREADS / WARP;
    __shared__ State of_warps[WARPS], of_levels[WARPS];
    unsigned tile = blockIdx.x / static_cast<unsigned>(lines.count),
             line = blockIdx.x % static_cast<unsigned>(lines.count);
    int warp = threadIdx.x / WARP;
    auto offsets = starts.locate(line);
    Chunk<Reducer, Total, WIDTH, ROUNDS> chunk(Squad(WARP), (int64{tile} * WARPS + warp) * WARP * WIDTH * ROUNDS,
                                               lines.length);
    chunk.read(source + offsets.of[0], lines.source_stride);
    State total = chunk.total();
    if (threadIdx.x % WARP == 0) {
        of_warps[warp] = total;
    }
    __syncthreads();
    State before = Reducer::identity();
    for (int earlier = 0; earlier < warp; earlier++) {
        before = Reducer::join(before, of_warps[earlier]);
    }
    Level<Reducer> level = {notices + line * notices_per_line, static_cast<unsigned>(tiles), tile};
    if (warp == WARPS - 1) {
        State own = Reducer::join(before, total);
        for (auto posted = level; posted.count > 1; posted = posted.above()) {
            if (threadIdx.x % WARP == 0) {
                posted.notices[posted.own].post(own);
            }
            if (posted.own % WARP < WARP - 1) {
                break;
            }
            own = Reducer::join(posted.siblings(), own);
        }
    }
    chunk.template scan<false>();
    // Each warp waits for one level. No grid has the blocks for more.
    for (int height = 0; height < warp; height++) {
        level = level.above();
    }
    State siblings = level.own == 0 ? Reducer::identity() : level.siblings();
    if (threadIdx.x % WARP == 0) {
        of_levels[warp] = siblings;
    }
    __syncthreads();
#pragma unroll
    for (int height = 0; height < WARPS; height++) {
        before = Reducer::join(of_levels[height], before);
    }
    chunk.write(target + offsets.of[1], lines.target_stride, before);
}
