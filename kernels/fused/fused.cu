// The frame of every fused kernel: a team of threads for each item, which runs the Program that KernelWriter.java has
// written for one item.
//
// A Program holds the item's shapes and dtypes. What differs between launches stays out of it: the number of items, the
// loop nest that finds each item in each array, and the strides of items that are not compact.
#include "elementwise/formula.cuh"
#include "fused/item_team.cuh"
#include "reduce/reducers.cuh"
#include "registers/cholesky.cuh"
#include "registers/lu.cuh"
#include "registers/tiny_eigh.cuh"
#include "registers/tiny_qr.cuh"
#include "registers/tiny_svd.cuh"
#include "signal/butterflies.cuh"

template <int ARRAYS, int NUMBERS>
struct FusedArguments {
    int64 first_block, items;
    void* arrays[ARRAYS];
    int64 numbers[NUMBERS];
};

// The nest must fit a kernel's parameters.
template <int ARRAYS>
using FusedNest = LoopNest<ARRAYS, FUSED_NEST_FIELDS / (ARRAYS + 1) - 1>;

// Teams past the last item repeat it, since others wait for them, and write nothing.
template <class Program>
__global__ void __launch_bounds__(Program::Team::BLOCK, Program::RESIDENT_BLOCKS)
    fused(const __grid_constant__ FusedArguments<Program::ARRAYS, Program::NUMBERS> arguments,
          const __grid_constant__ FusedNest<Program::ARRAYS> nest) {
    using Team = typename Program::Team;
    int64 item = (arguments.first_block + blockIdx.x) * Team::ITEMS + Team::place();
    auto offsets = nest.locate(min(item, arguments.items - 1));
    Program::start(item < arguments.items, arguments.arrays, offsets.of, arguments.numbers);
}
