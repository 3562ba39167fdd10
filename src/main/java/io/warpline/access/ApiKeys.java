package io.warpline.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The keys of the settings and of a file, which is read again as it changes. No message repeats any part of an entry. */
public final class ApiKeys {
    static final int MAX_KEYS = 10_000;
    static final int MAX_FILE_BYTES = 4 << 20;

    private static final Logger LOG = Logger.getLogger(ApiKeys.class);
    private static final Duration RELOAD_PERIOD = Duration.ofSeconds(2);

    /** Narrower than a {@link TenantName}, so that a list in quotes or in another format is refused, and not misread. */
    private static final Pattern TENANT = Pattern.compile("[\\w-][\\w.@|+'/=~-]{0,254}");

    private final Map<Fingerprint, String> fixed = new HashMap<>();
    private final @Nullable Path file;
    private final KeyRule rule;
    private final Outage fileOutage = new Outage("api-keys-file");
    private volatile Map<Fingerprint, String> tenants;
    private @Nullable Fingerprint fileSeen;

    /** Throws a {@link Problem} if an entry is broken, or there are none. */
    public ApiKeys(String list, @Nullable Path file, KeyRule rule) throws IOException {
        this.rule = rule;
        this.file = file;
        parse("WARPLINE_API_KEYS", list, fixed);
        this.tenants = fixed;
        readFile();
        if (tenants.isEmpty()) {
            throw Problem.invalid(
                    "WARPLINE_API_KEYS and WARPLINE_API_KEYS_FILE hold no key. Write each as tenant:key.");
        }
    }

    /** Follows the file, if there is one, for as long as the process lives. Returns what can be down. */
    public List<Outage> watch() {
        if (file == null) {
            return List.of();
        }
        Thread.ofPlatform().daemon().name("api-keys").start(() -> {
            while (true) {
                LockSupport.parkNanos(RELOAD_PERIOD.toNanos());
                reload();
            }
        });
        return List.of(fileOutage);
    }

    /** Those that have keys now. */
    public Set<String> tenants() {
        return Set.copyOf(tenants.values());
    }

    @Nullable
    String tenantOf(Fingerprint key) {
        return tenants.get(key);
    }

    /** A file that cannot be used leaves the keys as they were. */
    void reload() {
        try {
            if (readFile()) {
                LOG.infof("The file of API keys has changed. There are now %d keys.", tenants.size());
            }
            fileOutage.end();
        } catch (IOException | Problem e) {
            fileOutage.begin(e);
        }
    }

    private boolean readFile() throws IOException {
        if (file == null) {
            return false;
        }
        String text;
        try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw Problem.tooLarge("WARPLINE_API_KEYS_FILE may have up to %d bytes.", MAX_FILE_BYTES);
            }
            text = new String(bytes, UTF_8);
        }
        Fingerprint seen = new Fingerprint(text);
        if (seen.equals(fileSeen)) {
            return false;
        }
        Map<Fingerprint, String> next = new HashMap<>(fixed);
        parse("WARPLINE_API_KEYS_FILE", text, next);
        tenants = next;
        fileSeen = seen;
        return true;
    }

    private void parse(String source, String text, Map<Fingerprint, String> tenants) {
        List<String> lines = text.lines().toList();
        for (int line = 0; line < lines.size(); line++) {
            String[] entries = lines.get(line).replaceFirst("(^|\\s)#.*", "").split(",", -1);
            for (int entry = 0; entry < entries.length; entry++) {
                if (!entries[entry].isBlank()) {
                    add("Entry " + (entry + 1) + " on line " + (line + 1) + " of " + source, entries[entry], tenants);
                }
            }
        }
    }

    private void add(String place, String entry, Map<Fingerprint, String> tenants) {
        String[] sides = StringUtils.stripAll(entry.split(":", 2));
        if (sides.length < 2 || !TENANT.matcher(sides[0]).matches()) {
            throw Problem.invalid(
                    "%s is not tenant:key. A tenant has letters, digits and signs from _.@|+'/=~- and a key has no comma.",
                    place);
        }
        rule.check(place, sides[1]);
        String earlier = tenants.put(new Fingerprint(sides[1]), sides[0]);
        if (earlier != null && !earlier.equals(sides[0])) {
            throw Problem.invalid("%s has a key that another tenant has too.", place);
        }
        if (tenants.size() > MAX_KEYS) {
            throw Problem.tooLarge("There may be up to %d API keys.", MAX_KEYS);
        }
    }
}
