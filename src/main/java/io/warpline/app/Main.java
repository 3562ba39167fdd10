package io.warpline.app;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;

/** Sets what Quarkus reads only from system properties, then starts it. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // Quarkus would parse every request's URI once more, and refuse a bad one with no reason. The routes give one.
        System.setProperty("vertx.disableURIValidation", "true");
        Quarkus.run(arguments);
    }
}
