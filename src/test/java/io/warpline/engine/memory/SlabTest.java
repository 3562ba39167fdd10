package io.warpline.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.device.Lane;
import io.warpline.device.SystemMemory;
import io.warpline.testing.FakeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlabTest {
    private static final int SIZE_BYTES = 256 << 10;

    private record Loan(MemorySegment cell, byte mark) {}

    private final Slab slab = new Slab(Arena.ofAuto().allocate(SIZE_BYTES));

    @Test
    void cellsNeverOverlapAndAllTheRoomComesBack() {
        Random random = new Random(1);
        List<Loan> loans = new ArrayList<>();
        int refusals = 0;
        for (int step = 0; step < 20_000 || !loans.isEmpty(); step++) {
            if (step < 20_000 && (loans.isEmpty() || random.nextInt(5) < 3)) {
                int sizeBytes = random.nextInt(1 << random.nextInt(17));
                MemorySegment cell = slab.poll(sizeBytes);
                if (cell == null) {
                    refusals++;
                } else {
                    assertThat(cell.byteSize()).isEqualTo(sizeBytes);
                    loans.add(new Loan(cell.fill((byte) step), (byte) step));
                }
            } else {
                Loan loan = loans.remove(random.nextInt(loans.size()));
                byte[] expected = new byte[(int) loan.cell().byteSize()];
                Arrays.fill(expected, loan.mark());
                assertThat(Arrays.mismatch(loan.cell().toArray(JAVA_BYTE), expected))
                        .isNegative();
                slab.giveBack(loan.cell());
            }
        }

        assertThat(refusals).isPositive();
        assertThat(slab.poll(SIZE_BYTES)).isNotNull();
        assertThat(slab.poll(0)).isNull();
    }

    @Test
    void aFreedCellIsLentAgainFirst() {
        MemorySegment first = slab.poll(1000);
        assertThat(slab.poll(1000)).isNotNull();
        slab.giveBack(first);

        assertThat(slab.poll(900).address()).isEqualTo(first.address());
    }

    @Test
    void theHeapTakesWhatTheSlabCannot() {
        try (HostMemory memory = HostMemory.withSlabs(new SystemMemory(), 1L << 30, 1);
                Reservation reservation = memory.share(100).admit()) {
            List<MemorySegment> buffers = Stream.generate(() -> reservation.allocate(Lane.Buffers.MAX_HEAP_BYTES))
                    .limit(40)
                    .toList();

            assertThat(buffers.getFirst().isNative()).isTrue();
            assertThat(buffers.getLast().isNative()).isFalse();
        }
    }

    @Test
    void theSlabsOutliveACloseWhileACellIsLent() {
        FakeMemory source = new FakeMemory(Long.MAX_VALUE);
        HostMemory memory = HostMemory.withSlabs(source, 1L << 30, 1);
        try (Reservation reservation = memory.share(100).admit()) {
            assertThat(reservation.allocate(1).isNative()).isTrue();
            memory.close();
            assertThat(source.heldBytes()).isPositive();
        }

        memory.close();
        assertThat(source.heldBytes()).isZero();
    }
}
