package io.warpline.service.registry;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.store.TensorFile;
import io.warpline.store.Versions;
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

    private record OpenFile(TensorFile file, SharedTensor tensor) {}

    /** @param unmapper closes files, which takes milliseconds */
    TensorFiles(Versions versions, Engine engine, Executor unmapper) {
        this.versions = versions;
        this.engine = engine;
        this.unmapper = unmapper;
    }

    /** The caller holds it. It blocks unless the version is open. */
    SharedTensor open(Versions.Key key) {
        return retained(key.version()).orElseGet(() -> load(key));
    }

    SharedTensor open(String tenant, String name, String version) {
        return retained(version).orElseGet(() -> load(versions.keyOf(tenant, name, version)));
    }

    private Optional<SharedTensor> retained(String version) {
        return Optional.ofNullable(open.get(version)).map(OpenFile::tensor).filter(SharedTensor::tryRetain);
    }

    private synchronized SharedTensor load(Versions.Key key) {
        return retained(key.version()).orElseGet(() -> {
            TensorFile file = versions.openTensor(key);
            SharedTensor shared = engine.share(
                    file.type(), new FileBacking(file, () -> unmapper.execute(() -> close(key.version(), file))));
            open.put(key.version(), new OpenFile(file, shared));
            return shared;
        });
    }

    /** The version may have been opened again since its last holder let go, and that entry must stay. */
    private void close(String version, TensorFile file) {
        open.computeIfPresent(version, (_, entry) -> entry.file().equals(file) ? null : entry);
        file.close();
    }

    private record FileBacking(TensorFile file, Runnable onRelease) implements SharedTensor.Backing {
        @Override
        public MemorySegment segment() {
            return file.elements();
        }

        @Override
        public void release() {
            onRelease.run();
        }
    }
}
