package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class PatienceTest {
    @Test
    void itIsTheDefaultOfEveryWait() {
        AtomicBoolean isPatient = new AtomicBoolean();
        Duration ownDefault = Duration.ofSeconds(10);
        await().conditionEvaluationListener(
                        condition -> isPatient.set(condition.getRemainingTimeInMS() > ownDefault.toMillis()))
                .until(() -> true);
        assertThat(isPatient).isTrue();
    }
}
