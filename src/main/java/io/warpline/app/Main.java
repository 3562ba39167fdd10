package io.warpline.app;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;

/** Sets the system properties that Quarkus needs, then starts it. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Constraints.prepare();
        // Quarkus would parse every request's URI once more, and refuse a bad one with no reason. The routes give one.
        System.setProperty("vertx.disableURIValidation", "true");
        // Netty then loads AcceptHook.
        System.setProperty("io.netty.bootstrap.extensions", "serviceload");
        // Lanes spin on the other cores, and an event loop that waits for one stalls all its connections.
        System.setProperty(
                "default-event-loops",
                Integer.toString(Math.max(2, Runtime.getRuntime().availableProcessors() * 2 / 3)));
        Quarkus.run(arguments);
    }
}
