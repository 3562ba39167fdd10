package io.warpline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.epoll.Epoll;
import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.PropertiesConfigSource;
import io.warpline.device.StartupException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Has Quarkus listen on {@code WARPLINE_SOCKET}, if that is set. SmallRye Config loads this as a service. */
public final class UnixSocket implements ConfigSourceFactory {
    /** What {@code sockaddr_un} holds. */
    private static final int MAX_PATH_BYTES = 107;

    private static final int S_IFMT = 0170000;
    private static final int S_IFSOCK = 0140000;

    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
        ConfigValue setting = context.getValue("warpline.socket");
        String path = setting == null ? null : setting.getValue();
        if (path == null || path.isBlank()) {
            return List.of();
        }
        return List.of(new PropertiesConfigSource(
                Map.of("quarkus.http.domain-socket-enabled", "true", "quarkus.http.domain-socket", path.strip()),
                "WARPLINE_SOCKET",
                ConfigSource.DEFAULT_ORDINAL));
    }

    /**
     * Removes a socket that a killed process has left there.
     *
     * @throws StartupException if anything else is in the way
     */
    static void clear(Path path) {
        if (!Epoll.isAvailable()) {
            throw refusal(path, "It needs Linux on x86-64.");
        }
        if (path.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
            throw refusal(path, "A socket's path may have up to " + MAX_PATH_BYTES + " bytes.");
        }
        Path folder = path.toAbsolutePath().getParent();
        if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw refusal(path, "Its folder must exist, and this user must be able to write there.");
        }
        try {
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                requireStale(path);
                Files.delete(path);
            }
        } catch (IOException e) {
            throw refusal(path, FileFailures.causeOf(e));
        }
    }

    private static void requireStale(Path path) throws IOException {
        if (((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & S_IFMT) != S_IFSOCK) {
            throw refusal(path, "A file that is no socket is there already.");
        }
        try (var _ = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            throw refusal(path, "Another process is listening there.");
        } catch (ConnectException _) {
            // Nobody listens.
        }
    }

    private static StartupException refusal(Path path, String reason) {
        return new StartupException("The socket " + path + " (WARPLINE_SOCKET) cannot be used. " + reason);
    }
}
