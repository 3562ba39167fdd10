package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.io.file.PathUtils;
import org.awaitility.Awaitility;

/** A server from {@code bin/}, as a process on a free loopback port. Its data outlives a restart. */
public abstract class Server implements AutoCloseable {
    /** For whatever must happen sooner or later. Only a test that fails waits so long. */
    public static final Duration PATIENCE = Duration.ofMinutes(4);

    public final int port = freePort();
    protected final Path folder = Files.createTempDirectory("warpline-server");
    private Process process;

    protected Server() throws IOException {}

    protected abstract ProcessBuilder command();

    /** Throws unless it serves. */
    protected abstract void probe() throws Exception;

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    public static void signal(Process process, String name) throws Exception {
        assertThat(new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    public final void start() throws IOException {
        Path log = folder.resolve("server.log");
        ProcessBuilder command = command().redirectErrorStream(true).redirectOutput(log.toFile());
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process = command.start();
        Awaitility.await().ignoreExceptions().until(() -> {
            if (process.isAlive()) {
                probe();
            }
            return true;
        });
        assertThat(process.isAlive()).as(log()).isTrue();
    }

    /** Since its last start. */
    public final String log() throws IOException {
        return Files.readString(folder.resolve("server.log"));
    }

    /** Ends it with no chance to tidy up. */
    public final void crash() throws Exception {
        signal(process, crashSignal());
        process.waitFor();
    }

    protected String crashSignal() {
        return "KILL";
    }

    @Override
    public void close() throws Exception {
        if (process.isAlive()) {
            crash();
        }
        PathUtils.deleteDirectory(folder);
    }
}
