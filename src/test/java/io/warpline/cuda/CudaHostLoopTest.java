package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.Futures;
import io.warpline.device.LoopContract;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import java.nio.file.Path;

/** Loops as they run on a driver whose CUDA graphs cannot hold them. */
class CudaHostLoopTest extends LoopContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @Override
    protected Program load(Plan plan) {
        CudaDevice gpu = (CudaDevice) device();
        Program program = new CudaProgram(plan, gpu.kernels, gpu.fftPlans, gpu.costModel(), false);
        Futures.join(program.prepare(new Program.Demand("", Program.Readiness.COMPILED, () -> false)));
        return program;
    }
}
