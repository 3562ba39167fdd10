package io.warpline.cuda.library;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Library;
import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** cuSOLVER's eigenvalue routines. They came with CUDA 12.6.2, so an older library fails only the jobs that need them. */
public final class Eigensolver extends Library {
    private static final int WITHOUT_VECTORS = 0;
    private static final int WITH_VECTORS = 1;

    private final NativeFunction createOptions = bind("cusolverDnCreateParams", "p");
    private final NativeFunction destroyOptions = bind("cusolverDnDestroyParams", "l");
    private final Supplier<NativeFunction> syevSize =
            bindIfPresent("cusolverDnXsyevBatched_bufferSize", "lliil" + "illili" + "ppl");
    private final Supplier<NativeFunction> syev =
            bindIfPresent("cusolverDnXsyevBatched", "lliil" + "illili" + "llplll");
    private final Supplier<NativeFunction> geevSize =
            bindIfPresent("cusolverDnXgeev_bufferSize", "lliil" + "illil" + "illilli" + "pp");
    private final Supplier<NativeFunction> geev =
            bindIfPresent("cusolverDnXgeev", "lliil" + "illil" + "illilli" + "llpll");

    Eigensolver(SymbolLookup symbols) {
        super(symbols, Cusolver.STATUS_ALLOC_FAILED);
    }

    long createOptions() {
        return query(createOptions);
    }

    void destroyOptions(long options) {
        call(destroyOptions, options);
    }

    public void hermitian(LibraryContext launch, Primitive.Eigh eigh, BatchChunk items) {
        Frame frame = launch.frame();
        Matrices a = eigh.matrices();
        long order = a.rows();
        long count = items.count();
        Object[] problem = {
            launch.stream().cusolver,
            launch.stream().eigensolverOptions,
            eigh.withVectors() ? WITH_VECTORS : WITHOUT_VECTORS,
            Cusolver.LOWER,
            order,
            dataType(a.dtype()),
            frame.address(a, items.first()),
            order,
            dataType(eigh.values().dtype()),
            frame.address(eigh.values(), items.first() * order),
            dataType(a.dtype())
        };
        Object[] scratch = scratchFor(launch, syevSize.get(), problem, count);
        call(syev.get(), joined(problem, scratch, frame.address(eigh.info(), items.first()), count));
    }

    public void general(LibraryContext launch, Primitive.Eig eig) {
        Frame frame = launch.frame();
        Matrices a = eig.matrices();
        long order = a.rows();
        int type = dataType(a.dtype());
        for (long item = 0; item < frame.count(a); item++) {
            Object[] problem = {
                launch.stream().cusolver,
                launch.stream().eigensolverOptions,
                WITHOUT_VECTORS,
                eig.withVectors() ? WITH_VECTORS : WITHOUT_VECTORS,
                order,
                type,
                frame.address(a, item),
                order,
                dataType(eig.values().dtype()),
                frame.address(eig.values(), item * order),
                type,
                0L,
                order,
                type,
                frame.address(eig.vectors(), item),
                order,
                type
            };
            call(
                    geev.get(),
                    joined(problem, scratchFor(launch, geevSize.get(), problem), frame.address(eig.info(), item)));
        }
    }

    /** The four arguments that give a routine its scratch memory, on the device and on the host. */
    private Object[] scratchFor(LibraryContext launch, NativeFunction sizes, Object[] problem, Object... trailing) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment onDevice = arena.allocate(JAVA_LONG);
            MemorySegment onHost = arena.allocate(JAVA_LONG);
            call(sizes, joined(problem, new Object[] {onDevice, onHost}, trailing));
            long deviceBytes = onDevice.get(JAVA_LONG, 0);
            long hostBytes = onHost.get(JAVA_LONG, 0);
            return new Object[] {launch.workspace(deviceBytes), deviceBytes, launch.hostWorkspace(hostBytes), hostBytes
            };
        }
    }

    private static Object[] joined(Object[] first, Object[] second, Object... third) {
        return Stream.of(first, second, third).flatMap(Stream::of).toArray();
    }
}
