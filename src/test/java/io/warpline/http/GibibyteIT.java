package io.warpline.http;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.OperatingSystemMXBean;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GibibyteIT {
    private static final int CLIENTS = 4;
    private static final int ROWS = 1024;
    private static final int ROW_ELEMENTS = 1 << 17;

    @Test
    void fourRequestsOfAGibibyteRunAtOnceOnAHeapOfOne() throws Exception {
        assumeTrue(
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >= 12L << 30,
                "It takes 12 GiB of memory");
        CyclicBarrier allNearlySent = new CyclicBarrier(CLIENTS);
        try (RunningService service = RunningService.start("1g", "");
                var clients = Executors.newFixedThreadPool(CLIENTS)) {
            List<Callable<Reply>> requests = IntStream.range(0, CLIENTS)
                    .<Callable<Reply>>mapToObj(client -> () -> send(service, client, allNearlySent))
                    .toList();
            var replies = clients.invokeAll(requests);
            for (int client = 0; client < CLIENTS; client++) {
                long first = client;
                assertThat(replies.get(client)
                                .get()
                                .json()
                                .at("/outputs/result/data")
                                .valueStream()
                                .map(JsonNode::asLong))
                        .containsExactlyElementsOf(LongStream.range(0, ROWS)
                                .map(row -> (first + row) * ROW_ELEMENTS)
                                .boxed()
                                .toList());
            }
            service.assertIdle();
        }
    }

    private static Reply send(RunningService service, int first, CyclicBarrier allNearlySent) throws Exception {
        TensorType type = new TensorType(DType.INT64, Shape.of(ROWS, ROW_ELEMENTS));
        byte[] header = Bodies.npyHeader(type);
        try (RawClient client = new RawClient(service)) {
            client.write(RawClient.head(
                            "/v1/ops/sum?axis=1", header.length + type.sizeBytes(), "Accept: application/json"))
                    .write(header);
            long[] values = new long[ROW_ELEMENTS];
            for (int row = 0; row < ROWS; row++) {
                if (row == ROWS - 1) {
                    allNearlySent.await(2, TimeUnit.MINUTES);
                }
                Arrays.fill(values, first + row);
                client.write(MemorySegment.ofArray(values).toArray(JAVA_BYTE));
            }
            return client.read().ok();
        }
    }
}
