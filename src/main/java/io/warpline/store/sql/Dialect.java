package io.warpline.store.sql;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Types;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;
import org.jdbi.v3.core.statement.TemplateEngine;

/** Statements are written for PostgreSQL. For SQLite they are translated here. */
enum Dialect {
    SQLITE {
        @Override
        void configure(Jdbi jdbi) {
            jdbi.setTemplateEngine((TemplateEngine.Parsing) (statement, _) -> {
                // It has one writer, so there are no row locks to take. It has no arrays, so they come as JSON.
                String translated = statement
                        .replaceAll("\\sFOR UPDATE( SKIP LOCKED)?", "")
                        .replaceAll("= ANY\\((:\\w+)\\)", "IN (SELECT value FROM json_each($1))")
                        .replace(Sql.NOW_MILLIS, "CAST(unixepoch('subsec') * 1000 AS INTEGER)");
                return Optional.of(_ -> translated);
            });
            jdbi.registerArgument(new JsonArray<long[]>() {});
            jdbi.registerArgument(new JsonArray<String[]>() {});
        }

        @Override
        void limitTransaction(Handle sql) {}
    },

    POSTGRESQL {
        @Override
        void configure(Jdbi jdbi) {
            jdbi.setTemplateEngine(TemplateEngine.NOP);
        }

        // The settings end with the transaction, so a pooler cannot pass them on to its other clients.
        @Override
        void limitTransaction(Handle sql) {
            sql.execute("""
                SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
                    CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN set_config('transaction_timeout', '30s', true) END""");
        }
    };

    abstract void configure(Jdbi jdbi);

    /** Call it first in a transaction. A replica that is frozen in one must lose its locks. */
    abstract void limitTransaction(Handle sql);

    private abstract static class JsonArray<T> extends AbstractArgumentFactory<T> {
        private static final ObjectMapper JSON = new ObjectMapper();

        JsonArray() {
            super(Types.VARCHAR);
        }

        @Override
        protected Argument build(T values, ConfigRegistry config) {
            try {
                String json = JSON.writeValueAsString(values);
                return (position, statement, _) -> statement.setString(position, json);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
