/** Connections, transactions and migrations, for SQLite and PostgreSQL. It knows nothing of what the rows mean. */
@NullMarked
package io.warpline.store.sql;

import org.jspecify.annotations.NullMarked;
