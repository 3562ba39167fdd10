package io.warpline.app;

import static io.warpline.app.Checks.positive;

import com.sun.management.OperatingSystemMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.warpline.connection.HttpLimits;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.StartupException;
import io.warpline.engine.Engine;
import io.warpline.engine.HostMemory;
import io.warpline.http.Access;
import io.warpline.kafka.KafkaClients;
import io.warpline.kafka.KafkaDoor;
import io.warpline.kafka.KafkaOptions;
import io.warpline.metrics.EngineMetrics;
import io.warpline.metrics.JobMetrics;
import io.warpline.metrics.JobTraces;
import io.warpline.metrics.LoadMetrics;
import io.warpline.metrics.StoreMetrics;
import io.warpline.ops.Planner;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.service.Dependencies;
import io.warpline.service.JobLimits;
import io.warpline.service.JobService;
import io.warpline.service.JobSource;
import io.warpline.service.Preload;
import io.warpline.service.Shelves;
import io.warpline.service.WarmUp;
import io.warpline.tensor.ByteSizes;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Builds the service before the port opens, and takes it down after the port has closed. */
@Startup
@Singleton
final class Wiring {
    private static final Logger LOG = Logger.getLogger(Wiring.class);

    private final Settings settings;
    private final Backend backend;
    private final Engine engine;
    private final Dependencies dependencies;
    private final JobService service;
    private final Access access;
    private final @Nullable JobTraces traces;
    private final @Nullable KafkaDoor kafkaDoor;

    Wiring(Settings settings, MeterRegistry registry, PrometheusMeterRegistry prometheus, KafkaClients kafka) {
        this.settings = settings;
        long machineBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        try {
            Admission admission = Admission.of(settings);
            var limits = new JobLimits(
                    positive("MAX_REQUEST_SIZE", settings.maxRequestSize().asLongValue()),
                    positive("MAX_RESULT_SIZE", settings.maxResultSize().asLongValue()),
                    positive("MAX_STORED_SIZE", settings.maxStoredSize().asLongValue()),
                    admission.tenantPercent());
            long hostBytes = positive(
                    "HOST_MEMORY",
                    settings.hostMemory().map(size -> size.asLongValue()).orElse(machineBytes / 2));
            positive("MAX_JOBS", settings.maxJobs());
            positive("MAX_JOB_TIME", settings.maxJobTime().toMillis());
            positive("SMALL_LANES", settings.smallLanes());
            positive("LARGE_LANES", settings.largeLanes());
            positive("TRANSFER_TIMEOUT", settings.transferTimeout().toSeconds());
            positive("IDLE_TIMEOUT", settings.idleTimeout().toSeconds());
            positive("MAX_CONNECTIONS", settings.maxConnections());

            KafkaOptions kafkaOptions = kafkaOptions(settings);
            traces = openTraces();
            backend = Backends.open(settings, machineBytes);

            engine = new Engine(
                    backend.devices(),
                    HostMemory.withSlabs(backend.hostMemory(), hostBytes, settings.maxJobs()),
                    new Engine.Lanes(settings.smallLanes(), settings.largeLanes()),
                    settings.maxJobTime(),
                    new EngineMetrics(registry, backend.devices()));
            try (var _ = new WarmUp(engine, backend.capabilities())) {
                List<JobSource> sources = kafka.isConfigured() ? List.of(JobSource.values()) : List.of(JobSource.HTTP);
                Planner planner = new Planner(backend.capabilities());
                JobMetrics jobMetrics = new JobMetrics(registry, prometheus.getPrometheusRegistry(), sources);
                access = new Access(admission.authenticator(), admission.origins(), jobMetrics::refused);
                service = new JobService(
                        engine,
                        planner,
                        Stores.open(settings),
                        limits,
                        settings.lease(),
                        traces == null ? List.of(jobMetrics) : List.of(jobMetrics, traces));
                settings.preloadDir().ifPresent(this::preload);
                service.start();
                List<Outage> outages = new ArrayList<>(service.outages());
                kafkaDoor = kafka.isConfigured() ? KafkaDoor.open(kafka, kafkaOptions, service, registry) : null;
                kafkaDoor().ifPresent(door -> outages.addAll(door.outages()));
                outages.addAll(admission.watch());
                dependencies = new Dependencies(outages);
                LoadMetrics.observe(registry, backend, engine, planner, service.tenants());
                StoreMetrics.observe(registry, service, limits, dependencies);
            }
        } catch (Problem problem) {
            throw new ConfigurationException("Warpline cannot start. " + problem.detail());
        } catch (StartupException e) {
            // Quarkus prints this kind alone, with no stack trace, and exits with 1.
            throw new ConfigurationException("Warpline cannot start. " + e.reason());
        }
        Heap.settle();
        Heap.giveBackWhenIdle();
        Exits.install(service, engine, settings.shutdownGrace());
        for (Device device : backend.devices()) {
            LOG.infof(
                    "Jobs run on %s: %s, with up to %s.",
                    device.info().id(),
                    device.info().name(),
                    ByteSizes.describe(device.memory().limitBytes()));
        }
    }

    @Produces
    @Singleton
    JobService service() {
        return service;
    }

    @Produces
    @Singleton
    HttpLimits httpLimits() {
        return new HttpLimits(settings.transferTimeout(), settings.idleTimeout(), settings.maxConnections());
    }

    @Produces
    @Singleton
    Dependencies dependencies() {
        return dependencies;
    }

    @Produces
    @Singleton
    Access access() {
        return access;
    }

    @Produces
    @Singleton
    Optional<KafkaDoor> kafkaDoor() {
        return Optional.ofNullable(kafkaDoor);
    }

    @PreDestroy
    void stop() {
        engine.close();
        service.close();
        backend.close();
        if (traces != null) {
            traces.close();
        }
    }

    private void preload(Path folder) {
        Shelves shelves = service.shelves();
        try {
            for (String name : settings.preloadTenants().orElse(List.of(settings.kafkaTenant()))) {
                String tenant = Checks.tenant("PRELOAD_TENANTS", name);
                Preload.run(folder, shelves.tensorsOf(tenant), shelves.pipelinesOf(tenant));
            }
        } catch (IOException e) {
            throw Checks.unusable("WARPLINE_PRELOAD_DIR", folder, e);
        }
    }

    private static @Nullable JobTraces openTraces() {
        if (Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
                .map(System::getenv)
                .allMatch(StringUtils::isBlank)) {
            return null;
        }
        try {
            return new JobTraces();
        } catch (io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException e) {
            throw new StartupException("The OTEL_* settings cannot be used. " + e.getMessage());
        }
    }

    private static KafkaOptions kafkaOptions(Settings settings) {
        List<String> topics =
                List.of(settings.kafkaJobsTopic(), settings.kafkaResultsTopic(), settings.kafkaDeadLettersTopic());
        if (topics.stream().distinct().filter(KafkaOptions::isTopicName).count() < topics.size()) {
            throw new StartupException(
                    "WARPLINE_KAFKA_JOBS_TOPIC, WARPLINE_KAFKA_RESULTS_TOPIC and WARPLINE_KAFKA_DEAD_LETTERS_TOPIC must be three different names of topics.");
        }
        try {
            return new KafkaOptions(
                    Checks.tenant("KAFKA_TENANT", settings.kafkaTenant()),
                    settings.kafkaJobsTopic(),
                    settings.kafkaResultsTopic(),
                    settings.kafkaDeadLettersTopic(),
                    settings.kafkaReplyTopics().map(Pattern::compile).orElse(null),
                    positive(
                            "KAFKA_MAX_RESULT_SIZE",
                            settings.kafkaMaxResultSize().asLongValue()),
                    positive("KAFKA_BUFFER_SIZE", settings.kafkaBufferSize().asLongValue()));
        } catch (PatternSyntaxException e) {
            throw new StartupException(
                    "WARPLINE_KAFKA_REPLY_TOPICS is not a regular expression: " + e.getDescription() + ".");
        }
    }
}
