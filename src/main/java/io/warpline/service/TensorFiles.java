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
import java.util.concurrent.Executor;

/** Opens versions of saved tensors. Each is open once, however many names and jobs hold it, so its jobs merge and share device copies. */
final class TensorFiles {
    private final Versions versions;
    private final Engine engine;
    private final Executor unmapper;
    private final Map<String, OpenFile> open = new ConcurrentHashMap<>();

    private record OpenFile(MappedFile file, SharedTensor tensor) {}

    /** @param unmapper closes files, which takes milliseconds */
    TensorFiles(Versions versions, Engine engine, Executor unmapper) {
        this.versions = versions;
        this.engine = engine;
        this.unmapper = unmapper;
    }

    /** The caller holds it. It blocks unless the version is open. */
    SharedTensor open(String name, String version) {
        return retained(version).orElseGet(() -> load(name, version));
    }

    private Optional<SharedTensor> retained(String version) {
        return Optional.ofNullable(open.get(version)).map(OpenFile::tensor).filter(SharedTensor::tryRetain);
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
            SharedTensor shared = engine.share(
                    tensor.type(), new FileBacking(tensor.data(), () -> unmapper.execute(() -> close(version, file))));
            open.put(version, new OpenFile(file, shared));
            return shared;
        });
    }

    /** The version may have been opened again since its last holder let go, and that entry must stay. */
    private void close(String version, MappedFile file) {
        open.computeIfPresent(version, (_, entry) -> entry.file().equals(file) ? null : entry);
        file.close();
    }

    private record FileBacking(MemorySegment segment, Runnable onRelease) implements SharedTensor.Backing {
        @Override
        public void release() {
            onRelease.run();
        }
    }
}
