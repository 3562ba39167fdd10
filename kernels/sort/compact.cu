// The positions of the true elements of dense lines, cut or padded with zeros to `size`, and their number.
//
// A line is cut into parts of `span`, each a task for a squad. The squad takes as many adjacent elements as it has
// members, and a ballot tells each how many true ones come before its own. It also pads its own stretch of the result.
//
// Lines of several parts take two calls. The first only counts each part's true elements. In the second, a task adds up
// those of its line, of which there are fewer than it has elements.
#include "common/team.cuh"

constexpr int READS_IN_FLIGHT = 8;

__global__ void __launch_bounds__(COMPACT_THREADS)
    compact(int64 first_block, const uint8* __restrict__ mask, int64* __restrict__ positions,
            int64* __restrict__ counts, int64* part_counts, int64 counts_only, int64 tasks, int64 length, int64 size,
            int64 span, int64 parts, int64 squad_size) {
    Squad squad(squad_size);
    int64 task = (first_block * COMPACT_THREADS + global_thread()) / squad.size;
    if (task >= tasks) {
        return;
    }
    int64 line = task / parts, part = task - line * parts;
    mask += line * length;
    positions += line * size;

    int64 place = 0, later = 0;
    if (parts > 1 && !counts_only) {
        for (int64 other = squad.member; other < parts; other += squad.size) {
            int64 count = part_counts[line * parts + other];
            place += other < part ? count : 0;
            later += other > part ? count : 0;
        }
        place = squad.sum(place);
        later = squad.sum(later);
    }

    int64 end = min((part + 1) * span, length), room = counts_only ? 0 : size;
    unsigned earlier_lanes = (1u << threadIdx.x % WARP) - 1;
    for (int64 first = part * span; first < end; first += READS_IN_FLIGHT * squad.size) {
        uint8 read[READS_IN_FLIGHT];
#pragma unroll
        for (int item = 0; item < READS_IN_FLIGHT; item++) {
            int64 position = first + item * squad.size + squad.member;
            read[item] = position < end ? mask[position] : 0;
        }
#pragma unroll
        for (int item = 0; item < READS_IN_FLIGHT; item++) {
            unsigned votes = __ballot_sync(squad.lanes, read[item] != 0) & squad.lanes;
            int64 own = place + __popc(votes & earlier_lanes);
            if (read[item] != 0 && own < room) {
                positions[own] = first + item * squad.size + squad.member;
            }
            place += __popc(votes);
        }
    }

    int64 total = place + later;
    for (int64 own = max(part * span, total) + squad.member; own < min((part + 1) * span, room); own += squad.size) {
        positions[own] = 0;
    }
    if (squad.member == 0 && counts_only) {
        part_counts[task] = total;
    } else if (squad.member == 0 && part == 0) {
        counts[line] = total;
    }
}
