package io.warpline.app;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Runs the packaged service, and on orders from standard input misuses the first GPU's context, which it shares with the service.
 * So the service needs no switch that could do the same in production. It has only the JDK to work with.
 */
public final class Saboteur {
    private static final String WILD_KERNEL = """
        .version 7.0
        .target sm_70
        .address_size 64
        .visible .entry wild() {
            .reg .u64 %nowhere;
            mov.u64 %nowhere, 8;
            st.global.u64 [%nowhere], %nowhere;
            ret;
        }
        """;

    private final Arena arena = Arena.ofConfined();
    private final SymbolLookup driver = SymbolLookup.libraryLookup("libcuda.so.1", arena);
    private final MemorySegment out = arena.allocate(JAVA_LONG);
    private final List<Long> hoard = new ArrayList<>();

    private Saboteur() {}

    public static void main(String[] arguments) throws Exception {
        Thread.ofPlatform().daemon().start(() -> {
            Saboteur saboteur = new Saboteur();
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(saboteur::obey);
        });
        Class.forName("io.quarkus.bootstrap.runner.QuarkusEntryPoint")
                .getMethod("main", String[].class)
                .invoke(null, (Object) arguments);
    }

    private void obey(String order) {
        call("cuCtxSetCurrent", make("cuDevicePrimaryCtxRetain", 0));
        switch (order) {
            case "hoard" -> {
                for (long size = 1L << 30; size >= 16 << 20; size /= 2) {
                    while (call("cuMemAlloc_v2", out.address(), size) == 0) {
                        hoard.add(out.get(JAVA_LONG, 0));
                    }
                }
            }
            case "release" -> hoard.removeIf(address -> call("cuMemFree_v2", address) == 0);
            case "fault" -> {
                long module =
                        make("cuModuleLoadData", arena.allocateFrom(WILD_KERNEL).address());
                call(
                        "cuLaunchKernel",
                        make(
                                "cuModuleGetFunction",
                                module,
                                arena.allocateFrom("wild").address()),
                        1,
                        1,
                        1,
                        1,
                        1,
                        1,
                        0,
                        0,
                        0,
                        0);
            }
            default -> throw new IllegalArgumentException(order);
        }
        System.out.println("Obeyed " + order + " with result " + call("cuStreamSynchronize", 0));
    }

    /** Calls a function whose first parameter receives a handle. */
    private long make(String function, long... values) {
        int result = call(
                function,
                LongStream.concat(LongStream.of(out.address()), LongStream.of(values))
                        .toArray());
        if (result != 0) {
            throw new IllegalStateException(function + " returned " + result);
        }
        return out.get(JAVA_LONG, 0);
    }

    /** On x86-64 every integer and pointer is passed as a 64-bit word. */
    private int call(String function, long... values) {
        var signature = FunctionDescriptor.of(
                JAVA_INT, Collections.nCopies(values.length, JAVA_LONG).toArray(MemoryLayout[]::new));
        try {
            return (int) Linker.nativeLinker()
                    .downcallHandle(driver.findOrThrow(function), signature)
                    .invokeWithArguments(LongStream.of(values).boxed().toList());
        } catch (Throwable e) {
            throw new IllegalStateException(function, e);
        }
    }
}
