package io.warpline.service.accounting;

import static io.warpline.service.accounting.PerTenant.GENERATION;
import static io.warpline.service.accounting.PerTenant.MAX_OCCUPIED;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.problem.Code;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PerTenantTest {
    private static final class Box {
        final PerTenant.Slot slot;
        volatile String content = "";

        Box(PerTenant.Slot slot) {
            this.slot = slot;
        }

        void put(String text) {
            slot.requireRoom();
            content = text;
            slot.filled();
        }
    }

    private final PerTenant<Box> boxes =
            new PerTenant<>("boxes", (_, slot) -> new Box(slot), box -> !box.content.isEmpty());
    private int strangers;

    @Test
    void idleTenantsAreForgottenAndOccupiedOnesAreNot() {
        boxes.of("north").put("kept");
        letStrangersPass();
        assertThat(boxes.of("north").content).isEqualTo("kept");
        assertThat(boxes.occupants()).containsExactly("north");
    }

    @Test
    void whatIsPutInAfterItsTenantWentIdleIsKept() {
        putSlowly();
        letStrangersPass();
        assertThat(boxes.of("north").content).isEqualTo("late");
    }

    @Test
    void aTenantNeverHasTwoObjectsAtOnce() {
        Box held = boxes.of("north");
        letStrangersPass();
        assertThat(boxes.of("north")).isSameAs(held);
    }

    @Test
    void pastTheLimitANewcomerIsRefusedUntilAnotherLeaves() {
        IntStream.range(0, MAX_OCCUPIED)
                .forEach(tenant -> boxes.of("tenant" + tenant).put("some"));
        assertProblem(() -> boxes.of("newcomer").put("some"), Code.OVERLOADED, "50000 tenants have boxes");
        boxes.of("tenant0").put("more");
        boxes.of("tenant0").content = "";
        boxes.of("newcomer").put("some");
        assertThat(boxes.occupants()).hasSize(MAX_OCCUPIED);
    }

    private void putSlowly() {
        Box box = boxes.of("north");
        letStrangersPass();
        box.put("late");
    }

    private void letStrangersPass() {
        IntStream.range(0, 5 * GENERATION).forEach(_ -> boxes.of("stranger" + strangers++));
        await().until(() -> {
            System.gc();
            return boxes.all().stream().toList().size() <= 2 * GENERATION + 1;
        });
    }
}
