package io.warpline.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AllowanceTest {

    private final Allowance allowance = new Allowance(1600);

    @Test
    void aTinyJobDoesNotWaitBehindAnotherTenantsBacklog() {
        List<Allowance.Share> backlog = ask("heavy", 800, 10);

        assertThat(granted(backlog)).isEqualTo(2);
        assertThat(allowance.ask("light", 1).granted).isDone();
    }

    @Test
    void roomGoesToTheTenantThatHoldsLeast() {
        List<Allowance.Share> backlog = ask("early", 800, 10);
        List<Allowance.Share> later = ask("late", 800, 2);

        backlog.get(0).close();
        assertThat(List.of(granted(backlog), granted(later))).containsExactly(2L, 1L);
        backlog.get(1).close();
        assertThat(List.of(granted(backlog), granted(later))).containsExactly(3L, 1L);
    }

    @Test
    void aLargeJobIsNotOvertakenForEver() {
        List<Allowance.Share> running = ask("busy", 400, 4);
        Allowance.Share large = allowance.ask("patient", 5000);
        List<Allowance.Share> following = ask("busy", 400, 4);

        running.subList(0, 3).forEach(Allowance.Share::close);

        assertThat(large.granted).isDone();
        assertThat(granted(following)).isZero();
    }

    @Test
    void aJobThatLeavesTheQueueHoldsUpNoOther() {
        ask("tenant", 1000, 1);
        Allowance.Share leaving = allowance.ask("tenant", 1000);
        Allowance.Share behind = allowance.ask("tenant", 500);
        assertThat(behind.granted).isNotDone();

        leaving.close();

        assertThat(behind.granted).isDone();
    }

    @Test
    void theReserveHasALimitToo() {
        ask("heavy", 800, 3);

        assertThat(granted(Stream.of("a", "b", "c", "d", "e")
                        .map(tenant -> allowance.ask(tenant, 100))
                        .toList()))
                .isEqualTo(4);
    }

    private List<Allowance.Share> ask(String tenant, long sizeBytes, int jobs) {
        return Stream.generate(() -> allowance.ask(tenant, sizeBytes))
                .limit(jobs)
                .toList();
    }

    private static long granted(List<Allowance.Share> shares) {
        return shares.stream().filter(share -> share.granted.isDone()).count();
    }
}
