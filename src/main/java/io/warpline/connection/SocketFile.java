package io.warpline.connection;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.concurrent.PromiseNotifier;
import io.warpline.device.NativeFunction;
import java.io.IOException;
import java.lang.foreign.Linker;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Keeps the Unix socket to its owner and its group, from the moment it exists. */
final class SocketFile extends ChannelOutboundHandlerAdapter {
    private static final int MODE = 0660;
    private static final Set<PosixFilePermission> PERMISSIONS = PosixFilePermissions.fromString("rw-rw----");

    /** A file gets the mode of its socket, less the umask, which may take the group's rights too. */
    @Override
    public void bind(ChannelHandlerContext context, SocketAddress address, ChannelPromise promise) throws IOException {
        int socket = ((UnixChannel) context.channel()).fd().intValue();
        var _ = new NativeFunction(Linker.nativeLinker().defaultLookup(), "fchmod", "i:ii").call(socket, MODE);
        ChannelFuture bound = context.bind(address);
        if (bound.isSuccess()) {
            Files.setPosixFilePermissions(Path.of(((DomainSocketAddress) address).path()), PERMISSIONS);
        }
        var _ = PromiseNotifier.cascade(bound, promise);
    }
}
