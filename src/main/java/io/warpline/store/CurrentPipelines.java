package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.store.sql.Sql;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** One tenant's saved pipelines, as one connection sees them. Inside a change, no replica can make another meanwhile. */
public final class CurrentPipelines {
    private final Handle sql;
    private final String tenant;

    CurrentPipelines(Handle sql, String tenant) {
        this.sql = sql;
        this.tenant = tenant;
    }

    public List<Versions.Key> keys() {
        return Versions.current(sql, Versions.PIPELINE, tenant);
    }

    /** The names of the streams that run this one. */
    public List<String> streamsOf(String name) {
        return StreamRows.running(sql, tenant, name);
    }

    /** Those of these names that are pipelines. */
    public Set<String> among(Set<String> names) {
        return names.isEmpty()
                ? Set.of()
                : sql.createQuery("""
                        SELECT name FROM versions
                        WHERE kind = :kind AND tenant = :tenant AND retired_ms IS NULL AND name = ANY(:names)""")
                        .bind("kind", Versions.PIPELINE)
                        .bind("tenant", tenant)
                        .bind("names", Sql.texts(names, name -> name))
                        .mapTo(String.class)
                        .set();
    }

    /** Throws a {@link Problem} if it is missing or damaged. */
    public byte[] read(Versions.Key key) {
        return read(sql, key);
    }

    static byte[] read(Handle sql, Versions.Key key) {
        byte[] document = sql.createQuery("SELECT document FROM versions WHERE version = :version")
                .bind("version", key.version())
                .mapTo(byte[].class)
                .findOne()
                .orElseThrow(() -> Damage.ofVersion(Versions.PIPELINE, key, Damage.MISSING));
        if (!Checksums.matches(key.checksum(), document)) {
            throw Damage.ofVersion(Versions.PIPELINE, key, Damage.CHANGED);
        }
        return document;
    }
}
