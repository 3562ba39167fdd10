package io.warpline.store.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

class SqlErrorsTest {
    @ParameterizedTest
    @CsvSource({
        "OUTAGE, 08006 08P01 25P03 28P01 3D000 40001 40P01 42501 42P01 53100 53300 55P03 57014 57P01 58030 XX000",
        "READ_ONLY, 25006",
        "PERMANENT, 0A000 22001 22003 22021 23502 23505 23514 42601 42703 54000 P0001 XX001"
    })
    void postgresErrorsGoByTheirState(SqlErrors.Kind kind, String states) {
        assertThat(states.split(" "))
                .allSatisfy(state -> assertThat(SqlErrors.kindOf(new SQLException("", state)))
                        .isEqualTo(kind));
    }

    @ParameterizedTest
    @CsvSource({
        "OUTAGE, BUSY BUSY_SNAPSHOT LOCKED NOMEM",
        "DISK, FULL IOERR_WRITE IOERR_FSYNC READONLY READONLY_DBMOVED CANTOPEN PERM",
        "PERMANENT, ERROR CONSTRAINT_UNIQUE CORRUPT NOTADB TOOBIG MISMATCH"
    })
    void sqliteErrorsGoByTheirPrimaryCode(SqlErrors.Kind kind, String codes) {
        assertThat(codes.split(" "))
                .allSatisfy(code -> assertThat(
                                SqlErrors.kindOf(new SQLiteException("", SQLiteErrorCode.valueOf("SQLITE_" + code))))
                        .isEqualTo(kind));
    }

    @Test
    void whateverKeepsThePoolFromConnectingIsAnOutage() {
        assertThat(SqlErrors.kindOf(new SQLTransientConnectionException("", "0A000")))
                .isEqualTo(SqlErrors.Kind.OUTAGE);
        assertThat(SqlErrors.kindOf(new SQLException("The pool is closed"))).isEqualTo(SqlErrors.Kind.OUTAGE);
    }
}
