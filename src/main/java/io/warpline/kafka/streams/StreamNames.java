package io.warpline.kafka.streams;

import io.warpline.store.StreamRows;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/** What a stream's own things are called in Kafka. One prefix covers them all in an ACL. Later releases must keep these names. */
public final class StreamNames {
    private static final int MAX_NAME_LENGTH = 100;
    private static final int HASH_LENGTH = 32;

    /** Two processes with one transactional id would fence each other for ever. */
    private static final String PROCESS = UUID.randomUUID().toString();

    private final String prefix;

    /** {@code group} is that of the jobs topic's consumers. */
    public StreamNames(String group) {
        this.prefix = StringUtils.left(group.replaceAll("[^\\w.-]", "_"), MAX_NAME_LENGTH) + ".streams.";
    }

    public boolean isChangelog(String topic) {
        return topic.startsWith(prefix);
    }

    /** A tenant's name may be any text, so it is only in the hash. */
    String groupOf(StreamRows.Key key) {
        String hash = DigestUtils.sha256Hex(key.tenant() + "\n" + key.name() + "\n" + key.generation());
        return prefix + StringUtils.left(key.name(), MAX_NAME_LENGTH) + "." + hash.substring(0, HASH_LENGTH);
    }

    String changelogOf(StreamRows.Key key) {
        return groupOf(key) + ".state";
    }

    String transactionalIdOf(StreamRows.Key key) {
        return groupOf(key) + "." + PROCESS;
    }
}
