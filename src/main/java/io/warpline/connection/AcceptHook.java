package io.warpline.connection;

import io.netty.bootstrap.ChannelInitializerExtension;
import io.netty.channel.Channel;
import jakarta.enterprise.inject.spi.CDI;

/** Hands each accepted connection to {@link Connections}. Quarkus shows none before its first request, so Netty loads this as a service. */
public final class AcceptHook extends ChannelInitializerExtension {
    private final Connections connections =
            CDI.current().select(Connections.class).get();

    @Override
    public void postInitializeServerChildChannel(Channel channel) {
        connections.accept(channel);
    }
}
