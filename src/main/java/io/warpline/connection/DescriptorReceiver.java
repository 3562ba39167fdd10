package io.warpline.connection;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.unix.UnixChannel;
import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Takes a body of one byte from a Unix socket, with the descriptors that were sent along with it. A plain read would drop them, and Netty's
 * own way to receive one leaks any others.
 *
 * <p>Netty does not read meanwhile, and so cannot say when the byte is there. It follows within microseconds, so the event loop just looks
 * again, at growing intervals.
 */
public final class DescriptorReceiver {
    private static final NativeFunction RECVMSG =
            new NativeFunction(Linker.nativeLinker().defaultLookup(), "recvmsg", "l:ipi");
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;

    /** Of {@code struct msghdr}, in words. */
    private static final int MESSAGE_WORDS = 7;

    private static final int IOV = 2;
    private static final int IOV_LENGTH = 3;
    private static final int CONTROL = 4;
    private static final int CONTROL_LENGTH = 5;

    /** Of {@code struct cmsghdr}: a length, a level and a type. */
    private static final long HEADER_BYTES = 16;

    /** Enough to tell that there are too many. The kernel closes the rest. */
    private static final int MAX_DESCRIPTORS = 2;

    private static final Duration FIRST_PAUSE = Duration.ofNanos(50_000);
    private static final Duration MAX_PAUSE = Duration.ofMillis(50);

    private final UnixChannel socket;
    private final BooleanSupplier isWanted;
    private final Consumer<int[]> onDescriptors;

    private DescriptorReceiver(UnixChannel socket, BooleanSupplier isWanted, Consumer<int[]> onDescriptors) {
        this.socket = socket;
        this.isWanted = isWanted;
        this.onDescriptors = onDescriptors;
    }

    /**
     * Call it on the event loop, before the client is told to go on. It gives up when the connection closes or the byte is no longer wanted.
     *
     * @param onDescriptors takes them over, just before the byte passes through the HTTP decoder
     */
    public static void begin(Channel socket, BooleanSupplier isWanted, Consumer<int[]> onDescriptors) {
        socket.config().setAutoRead(false);
        new DescriptorReceiver((UnixChannel) socket, isWanted, onDescriptors).lookAfter(FIRST_PAUSE.toNanos());
    }

    private void lookAfter(long pauseNanos) {
        var _ = socket.eventLoop().schedule(() -> look(pauseNanos), pauseNanos, TimeUnit.NANOSECONDS);
    }

    private void look(long pauseNanos) {
        if (socket.isActive() && isWanted.getAsBoolean() && !tryReceive()) {
            lookAfter(Math.min(2 * pauseNanos, MAX_PAUSE.toNanos()));
        } else {
            socket.config().setAutoRead(true);
        }
    }

    /** Returns false if nothing has come. Netty finds out by itself about an error or the stream's end. */
    private boolean tryReceive() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = arena.allocate(JAVA_BYTE);
            MemorySegment control = arena.allocate(HEADER_BYTES + MAX_DESCRIPTORS * Integer.BYTES, Long.BYTES);
            MemorySegment message = arena.allocate(JAVA_LONG, MESSAGE_WORDS);
            message.setAtIndex(ADDRESS, IOV, arena.allocateFrom(JAVA_LONG, data.address(), data.byteSize()));
            message.setAtIndex(JAVA_LONG, IOV_LENGTH, 1);
            message.setAtIndex(ADDRESS, CONTROL, control);
            message.setAtIndex(JAVA_LONG, CONTROL_LENGTH, control.byteSize());
            long count = RECVMSG.call(socket.fd().intValue(), message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
            if (count > 0) {
                onDescriptors.accept(descriptorsIn(control));
                socket.pipeline()
                        .fireChannelRead(Unpooled.wrappedBuffer(data.toArray(JAVA_BYTE)))
                        .fireChannelReadComplete();
            }
            return count >= 0;
        }
    }

    private static int[] descriptorsIn(MemorySegment control) {
        boolean hasRights = control.get(JAVA_INT, Long.BYTES) == SOL_SOCKET
                && control.get(JAVA_INT, Long.BYTES + Integer.BYTES) == SCM_RIGHTS;
        return hasRights
                ? control.asSlice(HEADER_BYTES, control.get(JAVA_LONG, 0) - HEADER_BYTES)
                        .toArray(JAVA_INT)
                : new int[0];
    }
}
