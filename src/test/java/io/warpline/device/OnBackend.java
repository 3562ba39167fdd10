package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tests that run on one lane of a back end, and must leave no memory held. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OnBackend {
    private Backend backend;
    LaneRig rig;
    Random random;

    protected abstract Backend open(Path scratch);

    @BeforeAll
    void openBackend(@TempDir Path scratch) {
        backend = open(scratch);
        rig = new LaneRig(backend);
    }

    @BeforeEach
    void seed() {
        random = new Random(1);
        rig.smallOffsets = () -> -1;
        rig.isProfiling = false;
        rig.programs = rig::compiled;
    }

    @AfterEach
    void noLaunchKeepsMemory() {
        assertThat(rig.device.memory().busyBytes()).isZero();
    }

    @AfterAll
    void noMemoryIsStillHeld() {
        if (rig != null) {
            rig.close();
            backend.close();
            assertThat(rig.hostPool.heldBytes()).isZero();
            assertThat(rig.device.memory().heldBytes()).isZero();
        }
    }
}
