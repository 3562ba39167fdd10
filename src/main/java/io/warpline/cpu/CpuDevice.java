package io.warpline.cpu;

import io.warpline.cpu.linalg.OpenBlas;
import io.warpline.cpu.runtime.Cores;
import io.warpline.device.Block;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs a plan's instructions on the lane's own thread, with the help of the other cores. */
record CpuDevice(DeviceInfo info, DeviceMemory memory, OpenBlas blas, Cores cores) implements Device {
    @Override
    public CostModel costModel() {
        return CostModel.ofCpu(info.multiprocessors());
    }

    @Override
    public Program load(Plan plan) {
        return CpuProgram.of(plan, blas, cores, costModel());
    }

    @Override
    public void write(MemorySegment source, long address) {
        MemorySegment.ofAddress(address).reinterpret(source.byteSize()).copyFrom(source);
    }

    @Override
    public void read(long address, MemorySegment target) {
        target.copyFrom(MemorySegment.ofAddress(address).reinterpret(target.byteSize()));
    }

    @Override
    public Lane openLane(Lane.Kind kind) {
        Block arena = memory.keep(memory.arenaBytes());
        return new Lane() {
            @Override
            public Timings run(Program program, long[] external, List<Buffers> jobs) {
                int count = Buffers.countOf(jobs);
                long footprintBytes = program.footprintBytes(count);
                try (Block own = footprintBytes > arena.sizeBytes() ? memory.take(footprintBytes) : null) {
                    long address = (own == null ? arena : own).address();
                    return ((CpuProgram) program).run(new Frame(program.layout(), count, address, external), jobs);
                }
            }

            @Override
            public void close() {
                arena.close();
            }
        };
    }
}
