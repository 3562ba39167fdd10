package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.testing.FakeMemory;
import io.warpline.testing.Problems;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockPoolTest {
    private static final long MIB = 1 << 20;

    private final FakeMemory source = new FakeMemory(10 * MIB);
    private final BlockPool pool = new BlockPool(source, 8 * MIB);

    @AfterEach
    void everythingGoesBack() {
        pool.close();
        assertThat(source.heldBytes()).isZero();
        assertThat(pool.heldBytes()).isZero();
    }

    @Test
    void reusesABlockForANearSize() {
        pool.acquire(MIB).close();
        pool.acquire(MIB - 1000).close();
        assertThat(source.allocations()).isEqualTo(1);
    }

    @Test
    void dropsIdleBlocksToStayWithinItsLimit() {
        pool.acquire(5 * MIB).close();
        pool.acquire(4 * MIB).close();
        assertThat(source.heldBytes()).isEqualTo(4 * MIB);
    }

    @Test
    void trimsWhatAWholePeriodLeftIdle() {
        pool.acquire(MIB).close();
        pool.acquire(2 * MIB).close();
        pool.trim();
        pool.acquire(MIB).close();
        pool.trim();
        assertThat(source.heldBytes()).isEqualTo(MIB);
    }

    @Test
    void anExhaustedSourceIsAPassingProblem() {
        Problems.assertProblem(() -> pool.acquire(11 * MIB), Code.OVERLOADED);
    }

    @Test
    void closingTwiceIsABug() {
        Block block = pool.acquire(1);
        block.close();
        assertThatThrownBy(block::close).isInstanceOf(IllegalStateException.class);
    }
}
