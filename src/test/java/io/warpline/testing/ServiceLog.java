package io.warpline.testing;

import java.util.List;
import java.util.regex.Pattern;

/** Tells the faults in a service's log from the warnings that a busy machine brings about. */
final class ServiceLog {
    /** An entry begins with its date, and includes its stack trace. */
    private static final Pattern ENTRY_START = Pattern.compile("(?m)^(?=\\d{4}-\\d\\d-\\d\\d )");

    /** A dependency that answered a probe too late, and an event loop that got no CPU for two seconds. */
    private static final Pattern LATENESS = Pattern.compile(
            "\\S+ \\S+ WARN +(Down: .*(TimeoutException|DisconnectException|timed out)|Thread .* has been blocked for)");

    private ServiceLog() {}

    static List<String> faultsIn(String log) {
        return ENTRY_START
                .splitAsStream(log)
                .filter(entry -> entry.contains("ERROR") || entry.contains("Exception"))
                .filter(entry -> !LATENESS.matcher(entry).lookingAt())
                .toList();
    }
}
