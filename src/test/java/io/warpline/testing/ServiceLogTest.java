package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceLogTest {
    private static final String OF_A_BUSY_MACHINE = """
            2026-01-01 10:00:00,000 WARN  Down: kafka. TimeoutException: Timeout of 3000ms expired
            2026-01-01 10:00:02,000 INFO  Up: kafka.
            2026-01-01 10:00:05,000 WARN  Thread Thread[vert.x-eventloop-thread-0,5,main] has been blocked for 5012 ms, \
            time limit is 2000 ms: io.vertx.core.VertxException: Thread blocked
            \tat java.base/java.lang.ClassLoader.defineClass1(Native Method)
            """;

    @Test
    void latenessIsNoFault() {
        assertThat(ServiceLog.faultsIn(OF_A_BUSY_MACHINE)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERROR Upkeep failed",
                "ERROR A job failed unexpectedly: java.util.concurrent.TimeoutException",
                "WARN  Down: kafka. SaslAuthenticationException: Authentication failed",
                "WARN  Unhandled\njava.lang.NullPointerException"
            })
    void anyOtherErrorOrExceptionIsOne(String message) {
        String entry = "2026-01-01 10:00:06,000 " + message + "\n";
        assertThat(ServiceLog.faultsIn(OF_A_BUSY_MACHINE + entry + OF_A_BUSY_MACHINE))
                .containsExactly(entry);
    }
}
