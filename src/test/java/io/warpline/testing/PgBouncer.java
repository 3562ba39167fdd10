package io.warpline.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The system's PgBouncer, in transaction mode, with two connections to each of a server's databases. */
public final class PgBouncer extends Server {
    public static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

    private final int target;

    public PgBouncer(Postgres postgres) throws IOException {
        target = postgres.port;
        Files.writeString(folder.resolve("users.txt"), "\"warpline\" \"\"\n");
        Files.writeString(folder.resolve("pgbouncer.ini"), """
            [databases]
            * = host=127.0.0.1 port=%d
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = trust
            auth_file = users.txt
            pool_mode = transaction
            default_pool_size = 2
            """.formatted(target, port));
        start();
    }

    /** The same database, through this pooler. */
    public String urlOf(String direct) {
        return direct.replace(":" + target + "/", ":" + port + "/");
    }

    /** It refuses to run as root. In a user namespace root goes by another number. */
    @Override
    protected ProcessBuilder command() {
        ProcessBuilder command = new ProcessBuilder(PROGRAM.toString(), "pgbouncer.ini").directory(folder.toFile());
        if (System.getProperty("user.name").equals("root")) {
            command.command().addAll(0, List.of("unshare", "--user", "--map-user=65534", "--map-group=65534"));
        }
        return command;
    }

    @Override
    protected void probe() throws SQLException {
        DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=warpline")
                .close();
    }
}
