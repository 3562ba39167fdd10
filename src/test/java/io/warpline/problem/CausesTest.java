package io.warpline.problem;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CausesTest {
    @Test
    void theInnermostMessageIsTheReason() {
        assertThat(Causes.reasonOf(new IOException("Sending failed", new EOFException("No more bytes"))))
                .isEqualTo("No more bytes");
    }

    @Test
    void aRootWithNoMessageIsPassedOver() {
        assertThat(Causes.reasonOf(new IOException("Sending failed", new EOFException())))
                .isEqualTo("Sending failed");
    }

    @Test
    void withNoMessageAtAllTheTypeIsTheReason() {
        assertThat(Causes.reasonOf(new EOFException())).isEqualTo("java.io.EOFException");
    }
}
