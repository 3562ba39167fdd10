// FIR filters that may change the rate: output m is the sum over k of x[k] taps[first + m down - k up].
//
// Only every `up`th tap meets a sample, and outputs that lie a multiple of `up` apart use the same ones. So a task is
// POLYPHASE_OUTPUTS outputs that lie such a `period` apart, and reads each tap once for them all. SQUAD threads share a
// task's taps. The host lets that grow with down / up, so that a warp reads nearby samples, and the cache serves them.
// A line has `slots` tasks.
#include "common/lanes.cuh"

// `lines` finds the samples and the taps.
template <class T, int SQUAD>
__global__ void __launch_bounds__(POLYPHASE_THREADS)
    polyphase(int64 first_block, const T* __restrict__ source, const T* __restrict__ taps, T* __restrict__ target,
              int64 length, int64 tap_count, int64 up, int64 down, int64 first, int64 count, int64 period, int64 hop,
              int64 slots, int64 tasks, const __grid_constant__ LoopNest<2> lines) {
    constexpr int OUTPUTS = POLYPHASE_OUTPUTS;
    int member = Lanes<SQUAD>::member();
    int64 wanted = (first_block * POLYPHASE_THREADS + global_thread()) / SQUAD, task = min(wanted, tasks - 1);
    int64 line = task / slots, slot = task - line * slots;
    int64 output = slot + slot / period * period * (OUTPUTS - 1);
    int64 position = first + output * down, newest = position / up, phase = position - newest * up;
    int64 terms = (tap_count - phase + up - 1) / up;
    auto at = lines.locate(line);
    source += at.of[0];
    taps += at.of[1] + phase;

    T sums[OUTPUTS] = {};
    if (newest >= terms - 1 && newest + (OUTPUTS - 1) * hop < length) {
#pragma unroll 4
        for (int64 term = member; term < terms; term += SQUAD) {
            T tap = taps[term * up];
#pragma unroll
            for (int item = 0; item < OUTPUTS; item++) {
                sums[item] = plus_product(sums[item], tap, (source + newest + item * hop)[-term]);
            }
        }
    } else {
        // Near a line's ends, each output has its own range of terms. A thread still takes the same ones in their
        // order.
#pragma unroll
        for (int item = 0; item < OUTPUTS; item++) {
            int64 own = newest + item * hop, least = max(own - length + 1, int64{0});
            int64 end = output + item * period < count ? min(terms, own + 1) : 0;
#pragma unroll 2
            for (int64 term = least + ((member - least) & (SQUAD - 1)); term < end; term += SQUAD) {
                sums[item] = plus_product(sums[item], taps[term * up], source[own - term]);
            }
        }
    }
#pragma unroll
    for (int item = 0; item < OUTPUTS; item++) {
        T total = Lanes<SQUAD>::fold(sums[item], [](T a, T b) { return a + b; });
        if (member == 0 && wanted < tasks && output + item * period < count) {
            target[line * count + output + item * period] = total;
        }
    }
}
