package io.warpline.app;

import io.quarkus.runtime.Quarkus;
import io.warpline.device.NativeFunction;
import io.warpline.engine.Engine;
import io.warpline.service.JobService;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;

/** The two ways in which a running service ends: it is told to, or it has lost its devices. */
final class Exits {
    private static final Logger LOG = Logger.getLogger(Exits.class);

    /** EX_SOFTWARE. */
    private static final int DEVICE_LOST = 70;

    /** Lets the 503s reach their clients, and a probe see why. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(3);

    private Exits() {}

    /** Handles the signals itself, since the JVM's own handler would exit with 128 plus their number. */
    static void install(JobService service, Engine engine, Duration grace) {
        for (String name : List.of("TERM", "INT")) {
            onSignal(name, () -> drain(service, engine, grace));
        }
        var _ = engine.lost().thenRun(() -> Thread.ofPlatform().name("exit").start(() -> halt(DEVICE_LOST)));
    }

    /** The JDK's only way to do this. It goes through reflection because javac's warning about it cannot be suppressed. */
    private static void onSignal(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance(name),
                            MethodHandleProxies.asInterfaceInstance(
                                    handler, MethodHandles.dropArguments(run, 0, signal)));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("SIG" + name + " cannot be handled", e);
        }
    }

    private static void drain(JobService service, Engine engine, Duration grace) {
        LOG.infof("Stopping. Jobs in flight have %d seconds to finish.", grace.toSeconds());
        boolean isDrained = service.drain(grace);
        if (engine.lost().isDone()) {
            return;
        }
        if (!isDrained) {
            LOG.warnf(
                    "%d jobs did not finish in time (WARPLINE_SHUTDOWN_GRACE).",
                    engine.hostMemory().jobsInFlight());
            engine.abandonJobs();
        }
        service.handOver();
        if (isDrained) {
            Quarkus.asyncExit(0);
        } else {
            halt(0);
        }
    }

    /**
     * An orderly stop would wait for the lanes, which may never return. Even {@link Runtime#halt} runs the destructors of native
     * libraries, and that of OpenBLAS can hang while a product is under way. The store is safe at any moment.
     */
    private static void halt(int status) {
        try {
            Thread.sleep(LAST_WORDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        new NativeFunction(Linker.nativeLinker().defaultLookup(), "_exit", "v:i").call(status);
    }
}
