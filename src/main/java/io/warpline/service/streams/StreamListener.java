package io.warpline.service.streams;

import io.warpline.problem.Code;
import java.util.function.Supplier;

/** Hears what streams do. */
public interface StreamListener {
    /** Hears of one stream, until it is closed. None of its methods may block. */
    interface Watcher extends AutoCloseable {
        /** These records, by their timestamps, are done with. A record that has no timestamp has a negative one. */
        void committed(long[] timestampsMillis, long nowMillis);

        /** One of them became a dead letter. */
        void refused(Code code);

        /** So many records left the source topic before the stream had read them. */
        void missed(long records);

        @Override
        void close();
    }

    /** A stream's earlier watcher is closed first. {@code status} never blocks. */
    Watcher watch(String tenant, String name, Supplier<StreamStatus> status);
}
