package io.warpline.service.registry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TensorLocksTest {
    private record Request(Set<String> names, boolean isExclusive, TensorLocks.Lock lock) {
        boolean excludes(Request other) {
            return (isExclusive || other.isExclusive) && !Collections.disjoint(names, other.names);
        }
    }

    /** That rule gives exclusion, order of arrival and freedom from deadlock at once. */
    @Test
    void aLockIsGrantedExactlyWhenNoEarlierOneExcludesIt() {
        Random random = new Random(1);
        TensorLocks locks = new TensorLocks();
        List<Request> open = new ArrayList<>();
        for (int step = 0; step < 5000; step++) {
            if (random.nextInt(12) >= open.size()) {
                Set<String> names = random.ints(1 + random.nextInt(3), 0, 6)
                        .mapToObj(Integer::toString)
                        .collect(Collectors.toSet());
                boolean isExclusive = random.nextBoolean();
                open.add(new Request(names, isExclusive, locks.request(names, isExclusive)));
            } else {
                TensorLocks.Lock closed =
                        open.remove(random.nextInt(open.size())).lock();
                closed.close();
                closed.close();
            }
            for (int index = 0; index < open.size(); index++) {
                assertThat(open.get(index).lock().granted().isDone())
                        .isEqualTo(open.subList(0, index).stream().noneMatch(open.get(index)::excludes));
            }
            assertThat(locks.isWantedExclusively("0"))
                    .isEqualTo(open.stream()
                            .anyMatch(request ->
                                    request.isExclusive() && request.names().contains("0")));
        }
    }
}
