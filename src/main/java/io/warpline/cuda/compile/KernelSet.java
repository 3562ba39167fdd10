package io.warpline.cuda.compile;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.driver.Kernel;
import io.warpline.device.Program;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jcuda.driver.CUfunction;
import org.jspecify.annotations.Nullable;

/**
 * The kernels of one program. Holding them keeps them loaded.
 *
 * <p>A kernel may have a stand-in, which every program shares. The program can run when one of the two is loaded, and takes up its own
 * kernel at the first launch after that has been compiled.
 */
public final class KernelSet {
    /** Keeps the compilers busy. A program that asked for all its kernels at once could fill its tenant's queue. */
    private static final int MAX_ASKED_AT_ONCE = 16;

    /** For the disk. Reading a few kernels takes less, and the others can come while the job runs. */
    private static final Duration MAX_READING_DELAY = Duration.ofMillis(20);

    /** Any others are left to the background. */
    private static final int MAX_READ = 256;

    private final KernelLoader source;
    private final Map<KernelName, Slot> slots = new HashMap<>();

    /** Those that steps call when they can, in the order of their first use. */
    private final SequencedSet<Slot> own = new LinkedHashSet<>();

    /** The latest that prepared the program. Its turns are used for the background work. */
    private volatile String tenant = "";

    private volatile boolean isCompiled;

    public KernelSet(KernelLoader source) {
        this.source = source;
    }

    /** Adds a kernel that must be loaded before the program runs. All are added before the first {@link #prepare}. */
    public Kernel add(KernelName name) {
        Slot slot = slotOf(name);
        own.add(slot);
        slot.standIn = null;
        return slot;
    }

    /** Adds one that need not be, if the stand-in is. */
    public KernelChoice add(KernelName name, KernelName standIn) {
        Slot slot = slotOf(name);
        Slot other = slotOf(standIn);
        if (own.add(slot)) {
            slot.standIn = other;
        }
        return new KernelChoice(slot, other);
    }

    /** Completes when the program is as ready as is wanted. It fails if the demand is withdrawn first. */
    public CompletableFuture<?> prepare(Program.Demand demand) {
        tenant = demand.tenant();
        List<Slot> missing = own.stream().filter(slot -> !slot.lookUp()).toList();
        if (demand.readiness() == Program.Readiness.COMPILED) {
            return compile(missing, demand, Slot::poll);
        }
        List<Slot> replaceable =
                missing.stream().filter(slot -> slot.standIn != null).toList();
        List<Slot> standIns = replaceable.stream()
                .map(slot -> requireNonNull(slot.standIn))
                .distinct()
                .filter(slot -> !slot.lookUp())
                .toList();
        return CompletableFuture.allOf(
                compile(missing.stream().filter(slot -> slot.standIn == null).toList(), demand, Slot::poll),
                read(Stream.concat(standIns.stream(), replaceable.stream()), demand.tenant())
                        .thenCompose(_ -> {
                            source.request(namesOfMissing(standIns), demand.tenant());
                            return compile(replaceable, demand, Slot::canRun);
                        }));
    }

    /** For each launch: takes up the kernels that have been compiled, and asks again for the others. Returns whether it has them all. */
    public boolean refresh() {
        if (!isCompiled) {
            List<KernelName> missing = namesOfMissing(own);
            if (missing.isEmpty()) {
                isCompiled = true;
            } else {
                source.request(missing, tenant);
            }
        }
        return isCompiled;
    }

    private Slot slotOf(KernelName name) {
        return slots.computeIfAbsent(name, Slot::new);
    }

    private static List<KernelName> namesOfMissing(Collection<Slot> wanted) {
        return wanted.stream()
                .filter(slot -> !slot.poll())
                .map(slot -> slot.name)
                .toList();
    }

    /** It never fails: a kernel that cannot be read is compiled. */
    private CompletableFuture<?> read(Stream<Slot> wanted, String tenant) {
        return CompletableFuture.allOf(wanted.limit(MAX_READ)
                        .map(slot -> source.read(slot.name, tenant).thenAccept(found -> found.ifPresent(slot::fill)))
                        .toArray(CompletableFuture<?>[]::new))
                .orTimeout(MAX_READING_DELAY.toMillis(), TimeUnit.MILLISECONDS)
                .handle((_, _) -> true);
    }

    /** Waits for those that are not ready by the time their turn comes. So a stand-in that arrives meanwhile cuts the wait short. */
    private CompletableFuture<?> compile(List<Slot> wanted, Program.Demand demand, Predicate<Slot> isReady) {
        Queue<Slot> left = new ConcurrentLinkedQueue<>(wanted);
        return CompletableFuture.allOf(Stream.generate(() -> compileInTurn(left, demand, isReady))
                .limit(Math.min(wanted.size(), MAX_ASKED_AT_ONCE))
                .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Boolean> compileInTurn(Queue<Slot> left, Program.Demand demand, Predicate<Slot> isReady) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        compileNext(left, demand, isReady, done);
        return done;
    }

    private void compileNext(
            Queue<Slot> left, Program.Demand demand, Predicate<Slot> isReady, CompletableFuture<Boolean> done) {
        Slot slot = left.poll();
        while (slot != null && isReady.test(slot)) {
            slot = left.poll();
        }
        if (slot == null) {
            done.complete(true);
            return;
        }
        if (demand.isWithdrawn().getAsBoolean()) {
            done.cancel(false);
            return;
        }
        var _ = source.get(slot.name, demand.tenant())
                .thenAccept(slot::fill)
                .thenRun(() -> compileNext(left, demand, isReady, done))
                .exceptionally(failure -> {
                    left.clear();
                    done.completeExceptionally(failure);
                    return null;
                });
    }

    /** A kernel's place, which is filled once. */
    private final class Slot implements Kernel {
        final KernelName name;

        @Nullable
        Slot standIn;

        /** A CUDA graph may hold the first kernel, which must therefore stay loaded. */
        private final AtomicReference<@Nullable Kernel> kernel = new AtomicReference<>();

        Slot(KernelName name) {
            this.name = name;
        }

        @Override
        public CUfunction function() {
            return requireNonNull(kernel.get(), name.expression()).function();
        }

        @Override
        public boolean isLoaded() {
            return kernel.get() != null;
        }

        boolean lookUp() {
            return isLoaded() || fill(source.lookUp(name));
        }

        boolean poll() {
            return isLoaded() || fill(source.peek(name));
        }

        boolean canRun() {
            return poll() || (standIn != null && standIn.poll());
        }

        boolean fill(@Nullable Kernel found) {
            kernel.compareAndSet(null, found);
            return isLoaded();
        }
    }
}
