package io.warpline.store;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job is accepted only if its result will have room, and the result stays until it is fetched or its time ends. */
class RoomIT {
    @TempDir
    Path folder;

    @Test
    void unfetchedResultsStayAndNewJobsWait() throws IOException {
        try (RunningService service = RunningService.start("256m", "WARPLINE_MAX_RETAINED_SIZE=20M")) {
            List<String> jobs = Stream.generate(
                            () -> submit(service).has(202).headers.get("location"))
                    .limit(3)
                    .toList();
            jobs.forEach(
                    job -> await().until(() -> service.stateOf(job + "?wait=20").equals("succeeded")));
            assertThat(submit(service).assertProblem(429, "overloaded", "WARPLINE_MAX_RETAINED_SIZE").headers)
                    .containsKey("retry-after");
            fetch(service, jobs.get(1));
            await().until(() -> submit(service).status == 202);
            service.get(jobs.get(1)).has(404);
            fetch(service, jobs.getFirst());
            fetch(service, jobs.getLast());
        }
    }

    @Test
    void everyAcceptedJobEndsOnASmallDisk() throws Exception {
        assumeTrue(onSmallDisk(new ProcessBuilder("true")).start().waitFor() == 0, "no disk can be mounted");
        try (RunningService service =
                new RunningService(onSmallDisk(RunningService.command("256m")), "WARPLINE_DATA_DIR=" + folder)) {
            service.port();
            List<Reply> replies;
            try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
                replies = clients.invokeAll(Collections.<Callable<Reply>>nCopies(12, () -> submit(service))).stream()
                        .map(Future::resultNow)
                        .toList();
            }
            assertThat(replies).extracting(reply -> reply.status).containsOnly(202, 507);
            List<String> jobs = replies.stream()
                    .filter(reply -> reply.status == 202)
                    .map(reply -> reply.headers.get("location"))
                    .toList();
            for (String job : jobs) {
                assertThat(service.stateOf(job + "?wait=60")).isEqualTo("succeeded");
            }
        }
    }

    /** The folder is a file system of 64 MiB, for this command alone. */
    private ProcessBuilder onSmallDisk(ProcessBuilder command) {
        command.command()
                .addAll(
                        0,
                        List.of(
                                "unshare",
                                "--map-root-user",
                                "--mount",
                                "sh",
                                "-c",
                                "mount -t tmpfs -o size=64m none \"$0\" && exec \"$@\"",
                                folder.toString()));
        return command;
    }

    /** A tiny job with a result of 8 MiB. */
    private static Reply submit(RunningService service) {
        return service.post("/v1/ops/hfft?n=" + (1 << 20), json("{'x': [1]}"), "Prefer", "respond-async");
    }

    private static void fetch(RunningService service, String job) {
        assertThat(service.send(service.request(job + "/result").header("Accept", "application/x-npy"))
                        .npyData())
                .hasSize(8 << 20);
    }
}
