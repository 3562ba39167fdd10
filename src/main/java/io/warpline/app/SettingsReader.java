package io.warpline.app;

import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.Expressions;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.WithDefault;
import io.smallrye.config.common.utils.StringUtil;
import io.warpline.device.StartupException;
import io.warpline.problem.Problem;
import jakarta.validation.ConstraintViolation;
import java.lang.reflect.Method;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/**
 * Reads the {@link Settings}, and says what is wrong with them in the names of their variables. Quarkus could map them itself, but it
 * would expand dollar signs in secrets, take an empty value for none, and report in its own terms.
 */
final class SettingsReader {
    private static final Logger LOG = Logger.getLogger(SettingsReader.class);

    /** Above that of every converter that the library brings. */
    private static final int PRIORITY = 1000;

    /** These are taken as written, and no message repeats them. A URL may hold a password. */
    private static final Set<String> SECRETS = Set.of(
            "apiKeys",
            "metricsKey",
            "databaseUrl",
            "databaseUser",
            "databasePassword",
            "kafkaSchemaRegistry",
            "kafkaSchemaRegistryUser",
            "kafkaSchemaRegistryPassword");

    private static final Set<String> AUTHENTICATION = Set.of("apiKeys", "apiKeysFile", "oidcIssuer");

    private record Setting(String method, String property, boolean hasDefault) {
        static Setting of(Method method) {
            return new Setting(
                    method.getName(),
                    "warpline." + StringUtil.skewer(method.getName()),
                    method.isAnnotationPresent(WithDefault.class));
        }

        String variable() {
            return variableOf(property);
        }
    }

    private final List<Setting> known = Stream.of(Settings.class.getMethods())
            .filter(method -> !method.isDefault())
            .map(Setting::of)
            .toList();
    private final Map<String, String> texts = new HashMap<>();
    private final List<Setting> empty = new ArrayList<>();
    private final List<String> ignored = new ArrayList<>();
    private final SortedSet<String> faults = new TreeSet<>();

    private SettingsReader() {}

    /** Logs what is in use. Throws a {@link StartupException} if anything is wrong. */
    static Settings read(Config config) {
        return new SettingsReader().readFrom(config);
    }

    private Settings readFrom(Config config) {
        known.forEach(setting -> collect(config, setting));
        checkNames(config.getPropertyNames());
        Settings settings = convert();
        empty.forEach(setting -> checkEmpty(setting, settings));
        Constraints.violatedBy(settings).forEach(this::report);
        stopAtFaults();
        Overview.of(settings, config).forEach(LOG::info);
        if (!ignored.isEmpty()) {
            LOG.infof("These variables are not settings, and have no effect: %s.", String.join(", ", ignored));
        }
        return settings;
    }

    private void collect(Config config, Setting setting) {
        String written = Expressions.withoutExpansion(() -> config.getConfigValue(setting.property()))
                .getValue();
        if (written == null) {
            return;
        }
        String text = SECRETS.contains(setting.method())
                ? written
                : config.getConfigValue(setting.property()).getValue();
        if (text == null) {
            faults.add(setting.variable() + " cannot be " + Problem.quote(written)
                    + ". It refers to a variable that is not set.");
        } else if (text.isBlank()) {
            empty.add(setting);
        } else {
            // Spaces may be part of a password.
            texts.put(setting.property(), setting.method().endsWith("Password") ? text : text.strip());
        }
    }

    private void checkNames(Iterable<String> names) {
        List<String> variables = known.stream().map(Setting::variable).sorted().toList();
        List<String> given =
                texts.keySet().stream().map(SettingsReader::variableOf).toList();
        SortedSet<String> unknown = new TreeSet<>();
        names.forEach(name -> unknown.add(variableOf(name)));
        unknown.removeIf(
                name -> !Misspellings.looksOurs(name) || variables.contains(name) || Misspellings.isServiceLink(name));
        for (String name : unknown) {
            Optional<String> meant = Misspellings.meantBy(name, variables, given);
            if (meant.isPresent()) {
                faults.add(name + " is not a setting. Did you mean " + meant.get() + "?");
            } else if (name.startsWith(Misspellings.PREFIX)) {
                ignored.add(name);
            }
        }
    }

    private Settings convert() {
        try {
            return new SmallRyeConfigBuilder()
                    .withSources(new PropertiesConfigSource(texts, "settings"))
                    .withConverter(Long.class, PRIORITY, SettingValues::size)
                    .withConverter(Integer.class, PRIORITY, SettingValues::count)
                    .withConverter(Boolean.class, PRIORITY, SettingValues::flag)
                    .withConverter(Duration.class, PRIORITY, SettingValues::duration)
                    .withConverter(URI.class, PRIORITY, SettingValues::address)
                    .withConverter(Pattern.class, PRIORITY, SettingValues::pattern)
                    .withMapping(Settings.class)
                    .build()
                    .getConfigMapping(Settings.class);
        } catch (ConfigValidationException e) {
            IntStream.range(0, e.getProblemCount()).mapToObj(e::getProblem).forEach(this::report);
            stopAtFaults();
            throw e;
        }
    }

    /** An empty value is often a shell's or a template's unset variable. It is refused where doing without would lose or leak data. */
    private void checkEmpty(Setting setting, Settings settings) {
        String advice = " Give it a value, or leave it out.";
        if (setting.hasDefault()) {
            faults.add(setting.variable() + " is empty." + advice);
        } else if (setting.method().equals("databaseUrl")) {
            faults.add(setting.variable() + " is empty, so the service would use a store of its own." + advice);
        } else if (setting.method().equals("payloads") && settings.databaseUrl().isPresent()) {
            faults.add(setting.variable() + " is empty, so no other replica might find the payloads." + advice);
        } else if (AUTHENTICATION.contains(setting.method())
                && !settings.authenticates()
                && !settings.allowUnauthenticated()) {
            faults.add(setting.variable() + " is empty, so the service would run without authentication." + advice);
        }
    }

    /** Only its message says which property a problem is about, and why. */
    private void report(ConfigValidationException.Problem problem) {
        String reason = StringUtils.substringAfterLast(problem.getMessage(), "whilst being converted ");
        faults.add(known.stream()
                .filter(setting -> problem.getMessage().contains("property " + setting.property() + " "))
                .findFirst()
                .map(setting -> refusalOf(setting) + reason)
                .orElse(problem.getMessage()));
    }

    /** The message of a rule among several settings names them itself. */
    private void report(ConstraintViolation<Settings> violation) {
        String method = violation.getPropertyPath().iterator().next().getName();
        faults.add(known.stream()
                .filter(setting -> setting.method().equals(method))
                .findFirst()
                .map(setting -> refusalOf(setting) + "It " + violation.getMessage() + ".")
                .orElse(violation.getMessage()));
    }

    private String refusalOf(Setting setting) {
        return SECRETS.contains(setting.method())
                ? setting.variable() + " cannot be used. "
                : setting.variable() + " cannot be " + Problem.quote(texts.getOrDefault(setting.property(), "")) + ". ";
    }

    private void stopAtFaults() {
        if (!faults.isEmpty()) {
            throw new StartupException(String.join("\n", faults));
        }
    }

    private static String variableOf(String property) {
        return StringUtil.replaceNonAlphanumericByUnderscores(property).toUpperCase(Locale.ROOT);
    }
}
