package io.warpline.connection;

import io.netty.bootstrap.ChannelInitializerExtension;
import io.netty.channel.Channel;
import io.netty.channel.ServerChannel;
import io.netty.channel.unix.ServerDomainSocketChannel;
import jakarta.enterprise.inject.spi.CDI;

/** Hands each accepted connection to {@link Connections}, and guards the Unix socket as it is made. Quarkus shows none before its first request, so Netty loads this as a service. */
public final class AcceptHook extends ChannelInitializerExtension {
    private final Connections connections =
            CDI.current().select(Connections.class).get();

    @Override
    public void postInitializeServerListenerChannel(ServerChannel listener) {
        if (listener instanceof ServerDomainSocketChannel) {
            listener.pipeline().addFirst(new SocketFile());
        }
    }

    @Override
    public void postInitializeServerChildChannel(Channel channel) {
        connections.accept(channel);
    }
}
