// Recursive filters: a cascade of sections in transposed direct form II, in double precision. With a[0] = 1, a section
// turns a sample x and its state z into
//
//   y = b[0] x + z[0]        z[k - 1] = b[k] x - a[k] y + z[k]
//
// A line is cut into `chunks` of `span` samples, and a thread runs through one chunk with the filter in its registers.
// The warp moves its threads' samples through a tile of shared memory, so that it reads and writes whole runs of them.
//
// Lines of several chunks take two calls. The first starts each chunk from zero, and writes only the state that it ends
// in. From those, `carry.cu` finds the states that the chunks truly start from, and the second call starts from them.
#include "common/lanes.cuh"
#include "common/packs.cuh"

template <class Number, int ORDER, int SECTIONS>
struct Cascade {
    Number b[SECTIONS][ORDER + 1], a[SECTIONS][ORDER + 1], state[SECTIONS * ORDER];

    // Without a start, the state is zero.
    __device__ Cascade(const Number* sections, const Number* start) {
#pragma unroll
        for (int section = 0; section < SECTIONS; section++) {
#pragma unroll
            for (int k = 0; k <= ORDER; k++) {
                b[section][k] = sections[2 * section * (ORDER + 1) + k];
                a[section][k] = sections[(2 * section + 1) * (ORDER + 1) + k];
            }
        }
#pragma unroll
        for (int k = 0; k < SECTIONS * ORDER; k++) {
            state[k] = start ? start[k] : Number{};
        }
    }

    __device__ Number filter(Number x) {
#pragma unroll
        for (int section = 0; section < SECTIONS; section++) {
            Number* z = state + section * ORDER;
            Number y = plus_product(z[0], b[section][0], x);
#pragma unroll
            for (int k = 1; k <= ORDER; k++) {
                z[k - 1] = minus_product(plus_product(k < ORDER ? z[k] : Number{}, b[section][k], x), a[section][k], y);
            }
            x = y;
        }
        return x;
    }
};

// Without a target, `ends` gets every chunk's last state, and with one, every line's. A stride leads to the next job.
template <class Source, class T, int ORDER, int SECTIONS>
__global__ void __launch_bounds__(RECURSION_THREADS)
    recur(int64 first_block, const Wide<T>* __restrict__ sections, const Source* __restrict__ source,
          const Wide<T>* __restrict__ starts, T* __restrict__ target, Wide<T>* __restrict__ ends, int64 sections_stride,
          int64 source_stride, int64 starts_stride, int64 lines, int64 length, int64 span, int64 chunks, int64 tasks) {
    constexpr int STATES = SECTIONS * ORDER, STEPS = sizeof(T) > 8 ? WARP / 2 : WARP;
    struct Chunk {
        int64 source, target, length;
    };
    __shared__ T tiles[RECURSION_THREADS][STEPS + 1];
    __shared__ Chunk all_chunks[RECURSION_THREADS];
    int lane = threadIdx.x % WARP;
    auto tile = tiles + (threadIdx.x - lane);
    const Chunk* of_warp = all_chunks + (threadIdx.x - lane);

    // A thread without a task stays, to move the others' samples.
    int64 wanted = first_block * RECURSION_THREADS + global_thread(), task = min(wanted, tasks - 1);
    int64 line = task / chunks, job = line / lines, first = (task - line * chunks) * span;
    int64 own_length = wanted < tasks ? min(span, length - first) : 0;
    all_chunks[threadIdx.x] = {job * source_stride + (line - job * lines) * length + first, line * length + first,
                               own_length};
    Cascade<Wide<T>, ORDER, SECTIONS> cascade(
        sections + job * sections_stride,
        starts ? starts + job * starts_stride + (task - job * lines * chunks) * STATES : nullptr);
    __syncwarp();

    int column = lane % STEPS;
    for (int64 done = 0; __any_sync(WHOLE_WARP, done < own_length); done += STEPS) {
        Source samples[STEPS];
#pragma unroll
        for (int turn = 0; turn < STEPS; turn++) {
            const Chunk& chunk = of_warp[turn * (WARP / STEPS) + lane / STEPS];
            samples[turn] = done + column < chunk.length ? source[chunk.source + done + column] : Source{};
        }
#pragma unroll
        for (int turn = 0; turn < STEPS; turn++) {
            tile[turn * (WARP / STEPS) + lane / STEPS][column] = convert<T>(samples[turn]);
        }
        __syncwarp();
        int steps = static_cast<int>(max(min(own_length - done, int64{STEPS}), int64{0}));
#pragma unroll 4
        for (int step = 0; step < steps; step++) {
            tile[lane][step] = convert<T>(cascade.filter(widen(tile[lane][step])));
        }
        __syncwarp();
        if (target) {
#pragma unroll 8
            for (int turn = 0; turn < STEPS; turn++) {
                int row = turn * (WARP / STEPS) + lane / STEPS;
                if (done + column < of_warp[row].length) {
                    target[of_warp[row].target + done + column] = tile[row][column];
                }
            }
        }
    }

    if (wanted < tasks && (!target || first + span >= length)) {
#pragma unroll
        for (int k = 0; k < STATES; k++) {
            ends[(target ? line : task) * STATES + k] = cascade.state[k];
        }
    }
}

// One section whose order is too high for registers. A block takes the samples `from` to `to` of one line, one after
// another, and its threads share the state. That lies in a ring with one slot to spare, so a sample needs one barrier.
template <class Source, class T>
__global__ void __launch_bounds__(RING_THREADS)
    recur_in_ring(int64 first_block, const Wide<T>* __restrict__ section, const Source* __restrict__ source,
                  const Wide<T>* starts, T* __restrict__ target, Wide<T>* ends, int64 section_stride,
                  int64 source_stride, int64 starts_stride, int64 lines, int64 length, int64 from, int64 to,
                  int64 section_order) {
    using Number = Wide<T>;
    Number* ring = reinterpret_cast<Number*>(shared_memory());
    int order = static_cast<int>(section_order), head = 0;
    int64 line = first_block + blockIdx.x, job = line / lines;
    const Number *b = section + job * section_stride, *a = b + order + 1;
    source += job * source_stride + (line - job * lines) * length;
    auto slot_of = [&](int k) { return head + k > order ? head + k - order - 1 : head + k; };

    for (int k = threadIdx.x; k < order; k += blockDim.x) {
        ring[k] = starts[job * starts_stride + (line - job * lines) * order + k];
    }
    __syncthreads();
    for (int64 sample = from; sample < to; sample++, head = slot_of(1)) {
        Number x = convert<Number>(source[sample]), y = plus_product(ring[head], b[0], x);
        for (int k = threadIdx.x + 1; k <= order; k += blockDim.x) {
            Number& z = ring[slot_of(k)];
            z = minus_product(plus_product(k < order ? z : Number{}, b[k], x), a[k], y);
        }
        if (threadIdx.x == 0) {
            target[line * length + sample] = convert<T>(y);
        }
        __syncthreads();
    }
    for (int k = threadIdx.x; k < order; k += blockDim.x) {
        ends[line * order + k] = ring[slot_of(k)];
    }
}
