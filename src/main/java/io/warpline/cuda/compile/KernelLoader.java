package io.warpline.cuda.compile;

import io.warpline.cuda.driver.Kernel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The ways to get a kernel onto one GPU. None of them blocks. */
public interface KernelLoader {
    /** Null unless it is loaded. It counts as a use. */
    @Nullable
    Kernel lookUp(KernelName name);

    /** The same, for one who has asked before. */
    @Nullable
    Kernel peek(KernelName name);

    /** For a job that waits, in its tenant's turn. */
    CompletableFuture<Kernel> get(KernelName name, String tenant);

    /** Loads it if it is on the disk. */
    CompletableFuture<Optional<Kernel>> read(KernelName name, String tenant);

    /** Has them loaded when there is time. A request may be dropped, so one who still wants them asks again. */
    void request(List<KernelName> names, String tenant);
}
