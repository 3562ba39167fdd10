package io.warpline.cpu;

import io.warpline.device.Block;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs a plan's primitives on the lane's own thread. */
record CpuDevice(DeviceInfo info, DeviceMemory memory, OpenBlas blas) implements Device {
    @Override
    public CostModel costModel() {
        return CostModel.ofCpu(info.multiprocessors());
    }

    @Override
    public Program load(Plan plan) {
        return CpuProgram.of(plan, blas, costModel());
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
                long footprintBytes = program.footprintBytes(jobs.size());
                try (Block own = footprintBytes > arena.sizeBytes() ? memory.take(footprintBytes) : null) {
                    long address = (own == null ? arena : own).address();
                    return ((CpuProgram) program)
                            .run(new Frame(program.layout(), jobs.size(), address, external), jobs);
                }
            }

            @Override
            public void close() {
                arena.close();
            }
        };
    }

    /** A value's bytes, for all the jobs of a launch. */
    static MemorySegment segment(Frame frame, Buffer value) {
        return MemorySegment.ofAddress(frame.address(value)).reinterpret(frame.sizeBytes(value));
    }
}
