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
import io.warpline.work.Batch;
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
            public Timings run(List<Batch> batches) {
                return batches.stream().map(this::run).reduce(Timings::plus).orElseThrow();
            }

            private Timings run(Batch batch) {
                CpuProgram program = (CpuProgram) batch.program();
                long footprintBytes = batch.footprintBytes();
                try (Block own = footprintBytes > arena.sizeBytes() ? memory.take(footprintBytes) : null) {
                    long address = (own == null ? arena : own).address();
                    return program.run(
                            new Frame(program.layout(), batch.count(), address, batch.external()), batch.jobs());
                }
            }

            @Override
            public void close() {
                arena.close();
            }
        };
    }
}
