package io.warpline.cuda.compile;

import io.warpline.cuda.driver.Kernel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import jcuda.driver.CUfunction;
import org.jspecify.annotations.Nullable;

/** Loads a kernel only when the test says so. */
public final class FakeLoader implements KernelLoader {
    public final Map<KernelName, Kernel> loaded = new HashMap<>();
    public final SequencedMap<KernelName, CompletableFuture<Kernel>> awaited = new LinkedHashMap<>();
    final Set<KernelName> onDisk = new HashSet<>();

    /** For the background, each as its tenant and its name. */
    final List<String> requested = new ArrayList<>();

    /** Ends the wait for the kernel that was asked for first. */
    public void finishNext(Function<KernelName, Kernel> compile) {
        Map.Entry<KernelName, CompletableFuture<Kernel>> first = awaited.pollFirstEntry();
        Kernel kernel = compile.apply(first.getKey());
        loaded.put(first.getKey(), kernel);
        first.getValue().complete(kernel);
    }

    @Override
    public @Nullable Kernel lookUp(KernelName name) {
        return loaded.get(name);
    }

    @Override
    public @Nullable Kernel peek(KernelName name) {
        return loaded.get(name);
    }

    @Override
    public CompletableFuture<Kernel> get(KernelName name, String tenant) {
        return awaited.computeIfAbsent(name, _ -> new CompletableFuture<>());
    }

    @Override
    public CompletableFuture<Optional<Kernel>> read(KernelName name, String tenant) {
        return CompletableFuture.completedFuture(
                onDisk.contains(name) ? Optional.of(CUfunction::new) : Optional.empty());
    }

    @Override
    public void request(List<KernelName> names, String tenant) {
        names.forEach(name -> requested.add(tenant + " " + name.expression()));
    }
}
