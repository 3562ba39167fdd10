package io.warpline.app;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.warpline.testing.Databases;
import io.warpline.testing.Postgres;
import io.warpline.testing.RunningService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class PasswordIT {
    private static final String PASSWORD = "pa$$w0rd${HOME}";

    @Test
    void theDatabaseGetsItsPasswordAsItWasWritten() throws Exception {
        try (Postgres postgres = new Postgres()) {
            String url = postgres.newDatabase();
            Databases.execute(url, """
                ALTER ROLE warpline PASSWORD '%s';
                DO $do$ BEGIN
                    EXECUTE format('COPY (SELECT %%L) TO %%L', 'host all all 127.0.0.1/32 scram-sha-256', current_setting('hba_file'));
                    PERFORM pg_reload_conf();
                END $do$""".formatted(PASSWORD));
            await().untilAsserted(() -> assertThat(catchThrowable(() -> Databases.execute(url, "CHECKPOINT")))
                    .hasMessageContaining("password"));
            try (RunningService service = RunningService.start(
                    "256m",
                    "WARPLINE_DEVICES=cpu WARPLINE_DATABASE_URL=" + url + " WARPLINE_DATABASE_PASSWORD=" + PASSWORD)) {
                service.put("/v1/tensors/x", json("[1]")).has(201);
                assertThat(service.log())
                        .contains("Store: PostgreSQL at 127.0.0.1:")
                        .doesNotContain("w0rd");
            }
        }
    }
}
