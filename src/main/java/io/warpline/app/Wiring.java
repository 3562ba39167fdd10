package io.warpline.app;

import com.sun.management.OperatingSystemMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.warpline.compiler.Planner;
import io.warpline.connection.HttpLimits;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.StartupException;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.HostMemory;
import io.warpline.http.auth.Access;
import io.warpline.kafka.KafkaClients;
import io.warpline.kafka.KafkaOptions;
import io.warpline.kafka.KafkaSource;
import io.warpline.kafka.streams.StreamContext;
import io.warpline.kafka.streams.StreamSupervisor;
import io.warpline.metrics.EngineMetrics;
import io.warpline.metrics.JobMetrics;
import io.warpline.metrics.JobTraces;
import io.warpline.metrics.LoadMetrics;
import io.warpline.metrics.NamelessScrape;
import io.warpline.metrics.StoreMetrics;
import io.warpline.metrics.StreamMetrics;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.service.Dependencies;
import io.warpline.service.JobService;
import io.warpline.service.WarmUp;
import io.warpline.service.accounting.JobSource;
import io.warpline.service.admission.JobLimits;
import io.warpline.service.registry.Preload;
import io.warpline.service.registry.Registries;
import io.warpline.service.streams.Streams;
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
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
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
    private final @Nullable KafkaSource kafkaSource;
    private final StreamSupervisor streams;

    Wiring(MeterRegistry registry, PrometheusMeterRegistry prometheus, KafkaClients kafka) {
        long machineBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        try {
            Config config = ConfigProvider.getConfig();
            settings = SettingsReader.read(config);
            settings.socket().ifPresent(UnixSocket::clear);
            AccessPolicy policy = AccessPolicy.of(settings, config.getValue("quarkus.http.host", String.class));
            var limits = new JobLimits(
                    settings.maxRequestSize(),
                    settings.maxResultSize(),
                    settings.maxStoredSize(),
                    policy.tenantPercent());
            long hostBytes = settings.hostMemory().orElse(machineBytes / 2);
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
                access = new Access(
                        policy.authenticator(),
                        policy.origins(),
                        policy.operators(),
                        jobMetrics::refused,
                        type -> NamelessScrape.of(prometheus.getPrometheusRegistry(), type));
                service = new JobService(
                        engine,
                        planner,
                        Stores.open(settings),
                        limits,
                        settings.lease(),
                        traces == null ? List.of(jobMetrics) : List.of(jobMetrics, traces));
                StreamContext streamContext = StreamWiring.contextOf(
                        settings,
                        policy.authenticator().keys(),
                        service,
                        kafka,
                        new StreamMetrics(registry, prometheus.getPrometheusRegistry()));
                settings.preloadDir().orElse(List.of()).forEach(folder -> preload(folder, streamContext.streams()));
                service.start();
                streams = StreamSupervisor.start(streamContext);
                service.onHandOver(streams::awaitStop);
                List<Outage> outages = new ArrayList<>(service.outages());
                kafkaSource = kafka.isConfigured()
                        ? KafkaSource.open(kafka, kafkaOptions(settings), service, registry)
                        : null;
                kafkaSource().ifPresent(source -> outages.addAll(source.outages()));
                outages.addAll(policy.watch());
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
    Optional<KafkaSource> kafkaSource() {
        return Optional.ofNullable(kafkaSource);
    }

    @Produces
    @Singleton
    StreamSupervisor streams() {
        return streams;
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

    private void preload(Path folder, Streams saved) {
        Registries registries = service.registries();
        try {
            for (String name : settings.preloadTenants().orElse(List.of(settings.kafkaTenant()))) {
                String tenant = name.strip();
                Preload.run(
                        folder,
                        registries.tensorsOf(tenant),
                        registries.pipelinesOf(tenant),
                        (stream, document) -> saved.preload(tenant, stream, document));
            }
        } catch (IOException e) {
            throw FileFailures.unusable("WARPLINE_PRELOAD_DIR", folder, e);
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
        return new KafkaOptions(
                settings.kafkaTenant(),
                settings.kafkaJobsTopic(),
                settings.kafkaResultsTopic(),
                settings.kafkaDeadLettersTopic(),
                settings.kafkaReplyTopics().orElse(null),
                settings.kafkaMaxResultSize(),
                settings.kafkaBufferSize());
    }
}
