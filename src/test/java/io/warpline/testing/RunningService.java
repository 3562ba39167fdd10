package io.warpline.testing;

import static io.warpline.testing.Server.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.awaitility.Awaitility;

/** The packaged service, as a process of its own on a free loopback port. It runs on a GPU if there is one. */
public final class RunningService implements AutoCloseable {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    public static final String JAR = Path.of(
                    System.getProperty("warpline.app", "target/quarkus-app"), "quarkus-run.jar")
            .toString();

    private static final String METRICS_KEY = "the-metrics-key-of-the-tests";
    private static final Pattern LISTENING = Pattern.compile("Listening on: http://127.0.0.1:(\\d+)");

    private final HttpClient client = HttpClient.newHttpClient();
    private final Process process;
    private final Path log;
    private final Path data;
    private volatile int port;

    /** Starts the process, and does not wait for it. Settings are written {@code NAME=value}. */
    public RunningService(ProcessBuilder command, String settings) throws IOException {
        log = Files.createTempFile("warpline", ".log");
        command.environment().put("QUARKUS_HTTP_PORT", "0");
        command.environment().put("WARPLINE_METRICS_KEY", METRICS_KEY);
        data = Files.createTempDirectory("warpline");
        command.environment().put("WARPLINE_DATA_DIR", data.toString());
        Tensors.arguments(settings)
                .forEach((name, value) -> command.environment().put(name.toUpperCase(Locale.ROOT), value));
        process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    public static RunningService start(String heap, String settings) throws IOException {
        return new RunningService(command(heap), settings);
    }

    public static ProcessBuilder command(String heap) {
        return new ProcessBuilder(
                JAVA, "@src/test/jvm.options", "@src/test/service.options", "-Xmx" + heap, "-jar", JAR);
    }

    public Process process() {
        return process;
    }

    /** Waits until the service listens. */
    public int port() {
        if (port != 0) {
            return port;
        }
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .until(() -> !process.isAlive() || LISTENING.matcher(log()).find());
        Matcher listening = LISTENING.matcher(log());
        assertThat(listening.find()).as(log()).isTrue();
        port = Integer.parseInt(listening.group(1));
        return port;
    }

    public String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int exitCode() throws InterruptedException {
        assertThat(process.waitFor(PATIENCE)).as(log()).isTrue();
        return process.exitValue();
    }

    /** Asks the process to stop, as an orchestrator does. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** Submits an asynchronous job, and returns its address. */
    public String submit(String path, byte[] body, String... headers) {
        return post(
                        path,
                        body,
                        Stream.concat(Stream.of("Prefer", "respond-async"), Stream.of(headers))
                                .toArray(String[]::new))
                .has(202)
                .headers
                .get("location");
    }

    public String stateOf(String job) {
        return get(job).ok().json().get("state").asText();
    }

    /** Waits for the job to end. */
    public Reply resultOf(String job) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .until(() -> !List.of("queued", "running").contains(stateOf(job + "?wait=20")));
        return get(job + "/result");
    }

    public Reply get(String path) {
        return send(request(path));
    }

    /** With the key that shows names in the metrics, and causes in the probes. */
    public Reply getAsOperator(String path) {
        return send(request(path).header("Authorization", "Bearer " + METRICS_KEY));
    }

    /** Headers are names and values in turn. */
    public Reply post(String path, byte[] body, String... headers) {
        HttpRequest.Builder request = request(path).POST(HttpRequest.BodyPublishers.ofByteArray(body));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    public Reply put(String path, byte[] body) {
        return send(request(path).PUT(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    public Reply delete(String path) {
        return send(request(path).DELETE());
    }

    public HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
                .timeout(PATIENCE);
    }

    public Reply send(HttpRequest.Builder request) {
        HttpResponse<byte[]> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        Map<String, String> headers = new HashMap<>();
        response.headers().map().forEach((name, values) -> headers.put(Names.lower(name), values.getFirst()));
        return new Reply(response.statusCode(), headers, response.body());
    }

    /** The sum of a metric's series that have all these labels. */
    public double metric(String name, String... labels) {
        List<String> series = getAsOperator("/q/metrics")
                .text()
                .lines()
                .filter(line -> (line.startsWith(name + "{") || line.startsWith(name + " "))
                        && Stream.of(labels).allMatch(line::contains))
                .toList();
        assertThat(series).as(name).isNotEmpty();
        return series.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    public void awaitJobsInFlight(int jobs) {
        Awaitility.await().pollDelay(Duration.ZERO).until(() -> metric("warpline_jobs_in_flight") == jobs);
    }

    /** Nothing but stored tensors is held, and nothing went wrong. */
    public void assertIdle() {
        awaitJobsInFlight(0);
        // The counts of a job that ends do not all change at once.
        Awaitility.await().pollDelay(Duration.ZERO).untilAsserted(() -> {
            for (String name :
                    List.of("warpline_jobs_queued", "warpline_host_memory_used_bytes", "warpline_jobs_running")) {
                assertThat(metric(name)).as(name).isZero();
            }
            assertThat(metric("warpline_device_memory_used_bytes"))
                    .isEqualTo(metric("warpline_device_memory_stored_bytes"));
        });
        assertThat(ServiceLog.faultsIn(log())).isEmpty();
    }

    /** Kills the process, as {@code kill -9} does. */
    @Override
    public void close() throws IOException {
        client.shutdownNow();
        process.destroyForcibly().onExit().join();
        Files.delete(log);
        PathUtils.deleteDirectory(data);
    }
}
