package io.warpline.service;

import io.warpline.engine.Engine;
import io.warpline.engine.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.MappedFile;
import io.warpline.store.Versions;
import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Opens versions of saved tensors. Each is open once, however many names and jobs hold it, so its jobs merge and share device copies. */
final class TensorFiles {
    private final Versions versions;
    private final Engine engine;
    private final Map<String, SharedTensor> open = new ConcurrentHashMap<>();

    TensorFiles(Versions versions, Engine engine) {
        this.versions = versions;
        this.engine = engine;
    }

    /** The caller holds it. It blocks unless the version is open. */
    SharedTensor open(String name, String version) {
        return retained(version).orElseGet(() -> load(name, version));
    }

    private Optional<SharedTensor> retained(String version) {
        return Optional.ofNullable(open.get(version)).filter(SharedTensor::tryRetain);
    }

    private synchronized SharedTensor load(String name, String version) {
        return retained(version).orElseGet(() -> {
            MappedFile file = versions.openTensor(version)
                    .orElseThrow(() -> Problem.of(Code.INTERNAL, "The tensor '%s' is missing from the store.", name));
            Tensor tensor;
            try {
                tensor = file.tensor();
            } catch (Problem damaged) {
                file.close();
                throw damaged;
            }
            SharedTensor shared = engine.share(tensor.type(), new FileBacking(tensor.data(), () -> {
                open.remove(version);
                file.close();
            }));
            open.put(version, shared);
            return shared;
        });
    }

    private record FileBacking(MemorySegment segment, Runnable unmap) implements SharedTensor.Backing {
        /** Unmapping takes milliseconds. */
        @Override
        public void release() {
            Thread.startVirtualThread(unmap);
        }
    }
}
