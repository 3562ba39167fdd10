package io.warpline.http.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.Json;
import io.warpline.engine.memory.MemoryFile;
import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobRequest;
import io.warpline.service.RequestScope;
import io.warpline.service.Submission;
import io.warpline.service.admission.Answer;
import io.warpline.wire.Compression;
import io.warpline.wire.Format;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One request that carries tensors. All of it happens on the connection's event loop, but for {@link #offload} and {@link #await}. */
public final class Exchange {
    final ClientConnection client;
    final RequestScope scope;

    /** Takes over {@code scope}. */
    public Exchange(ClientConnection client, RequestScope scope) {
        this.client = client;
        this.scope = scope;
        client.response().closeHandler(_ -> {
            client.stopWatching();
            // Once the head is out, the download lets go of the memory, when the socket has.
            if (!client.response().headWritten()) {
                scope.close();
            }
        });
    }

    /** Passes the body on when all of it has come, and has been expanded if it was compressed. */
    public void receive(Consumer<MemorySegment> onBody) {
        new Upload(this, Compression.named(client.header(HttpHeaders.CONTENT_ENCODING)), onBody).begin();
    }

    /** Passes on the file whose descriptor comes as the body. {@code onFile} must close it. */
    public void receiveFile(Consumer<MemoryFile> onFile) {
        new DescriptorUpload(this, onFile).begin();
    }

    /** Runs the job that {@code reader} reads, and passes on its answer. */
    public void run(
            Submission submission, boolean isQuickToRead, Supplier<JobRequest> reader, Consumer<Answer> onAnswer) {
        submission.run(
                reader,
                isQuickToRead,
                client.eventLoop(),
                answer -> attempt(() -> onAnswer.accept(answer)),
                this::fail);
    }

    /** Puts a profiled job's header, and passes on its whole profile as JSON. A long one would hold up the event loop. */
    public void writeProfile(Answer answer, Consumer<MemorySegment> then) {
        record Written(String header, MemorySegment json) {}
        offload(
                () -> {
                    ProfileDocument profile = ProfileDocument.of(
                            requireNonNull(answer.completion().profile()), requireNonNull(answer.plan())::stepsOf);
                    return new Written(profile.header(), write(profile));
                },
                written -> attempt(() -> {
                    client.response().putHeader(ResultHeaders.PROFILE, written.header());
                    then.accept(written.json());
                }));
    }

    /** Runs a step, unless the request is over. Whatever it throws becomes the answer. */
    public void attempt(Runnable step) {
        if (scope.isClosed()) {
            return;
        }
        try {
            step.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    /** Does slow work on a worker, with the request's memory held, then goes on here, even if the request is over by then. */
    public <T> void offload(Callable<T> work, Consumer<T> then) {
        runOn(
                task -> {
                    var _ = client.routing().vertx().executeBlocking(Executors.callable(task), false);
                },
                work,
                then);
    }

    /** The same for work that mostly waits. It gets a virtual thread, so that thousands can share a commit. */
    public <T> void await(Callable<T> work, Consumer<T> then) {
        runOn(Thread::startVirtualThread, work, then);
    }

    private <T> void runOn(Executor executor, Callable<T> work, Consumer<T> then) {
        Reservation held = scope.hold();
        client.call(
                executor,
                work,
                result -> {
                    try (held) {
                        then.accept(result);
                    }
                },
                failure -> {
                    try (held) {
                        fail(failure);
                    }
                });
    }

    public void fail(Throwable failure) {
        if (!scope.isClosed()) {
            Refusal.send(client, scope.fail(failure));
        }
    }

    /** Answers with a short document. */
    public void answer(Object document) {
        Download.send(client, scope, Format.JSON, bodyOf(document));
    }

    /** Of a short document. */
    public static ResultBody bodyOf(Object document) {
        return ResultBody.ofBytes(textOf(document));
    }

    /** Writes a long document into the request's memory, so that slow readers count against its limits. It may block. */
    public MemorySegment write(Object document) {
        byte[] text = textOf(document);
        try (Reservation memory = scope.hold()) {
            return memory.allocate(text.length).copyFrom(MemorySegment.ofArray(text));
        }
    }

    private static byte[] textOf(Object document) {
        return (Json.encode(document) + "\n").getBytes(UTF_8);
    }
}
