package io.warpline.http.transfer;

import io.warpline.connection.DescriptorReceiver;
import io.warpline.engine.memory.MemoryFile;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Receives a body of one byte that brings a file descriptor. The client sends it after 100 Continue, when nothing else reads the socket. */
final class DescriptorUpload {
    private static final String HOW =
            "Send the headers Content-Length: 1 and Expect: 100-continue. After the 100, send one byte with one descriptor in SCM_RIGHTS.";

    private final Exchange exchange;
    private final ClientConnection client;
    private final Consumer<MemoryFile> onFile;
    private boolean hasEnded;

    DescriptorUpload(Exchange exchange, Consumer<MemoryFile> onFile) {
        this.exchange = exchange;
        this.client = exchange.client;
        this.onFile = onFile;
    }

    void begin() {
        if (!client.isLocal()) {
            throw Problem.invalid("Memory can be shared only over the Unix socket, which WARPLINE_SOCKET turns on.");
        }
        if (client.declaredLength() != 1 || !client.expectsContinue()) {
            throw Problem.malformed("The request cannot bring a descriptor. %s", HOW);
        }
        // It takes its place among the requests in flight now, so nothing refuses it once it owns a descriptor.
        var _ = exchange.scope.reserveBody(1);
        client.request()
                .handler(_ -> {})
                .endHandler(_ -> exchange.attempt(this::endWithoutDescriptor))
                .resume();
        DescriptorReceiver.begin(client.channel.channel(), () -> !hasEnded && !exchange.scope.isClosed(), this::take);
        client.watch(
                () -> 0,
                () -> exchange.fail(Problem.of(
                        Code.REQUEST_TIMEOUT,
                        "No descriptor came within %d seconds (WARPLINE_TRANSFER_TIMEOUT).",
                        client.transferTimeout.toSeconds())));
        client.response().writeContinue();
    }

    private void take(int[] descriptors) {
        if (descriptors.length == 1) {
            hasEnded = true;
            client.stopWatching();
            onFile.accept(new MemoryFile(descriptors[0]));
        } else {
            Thread.startVirtualThread(
                    () -> IntStream.of(descriptors).mapToObj(MemoryFile::new).forEach(MemoryFile::close));
        }
    }

    private void endWithoutDescriptor() {
        if (!hasEnded) {
            hasEnded = true;
            throw Problem.malformed("The body did not bring exactly one descriptor. %s", HOW);
        }
    }
}
