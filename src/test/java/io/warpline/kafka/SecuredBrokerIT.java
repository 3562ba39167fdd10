package io.warpline.kafka;

import static io.warpline.testing.Bodies.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.warpline.kafka.streams.StreamRig;
import io.warpline.testing.Broker;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker that wants a signed token, and allows only what its ACLs say. The service gets its token from an endpoint. */
class SecuredBrokerIT {
    private static final String SECRET = "pa$$w0rd";
    private static final byte[] ONES = json("{'x': [1, 1]}");

    @AutoClose
    static Broker broker;

    @AutoClose
    static AutoCloseable issuer;

    private static String tokenUrl;
    private static String secureAddress;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        RSAKey key = new RSAKeyGenerator(2048).keyID("only").generate();
        String keysUrl = Files.writeString(folder.resolve("keys.json"), new JWKSet(key).toString())
                .toUri()
                .toString();
        startIssuer(tokenSignedBy(key));
        secureAddress = "127.0.0.1:" + Server.freePort();
        String listener = "listener.name.sasl_plaintext.oauthbearer.sasl.";
        String classes = "org.apache.kafka.common.security.oauthbearer.";
        broker = new Broker(
                ",SASL_PLAINTEXT://" + secureAddress,
                List.of(
                        "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + keysUrl,
                        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "super.users=User:ANONYMOUS",
                        "sasl.enabled.mechanisms=OAUTHBEARER",
                        "sasl.oauthbearer.jwks.endpoint.url=" + keysUrl,
                        "sasl.oauthbearer.expected.audience=kafka",
                        listener + "jaas.config=" + classes + "OAuthBearerLoginModule required;",
                        listener + "server.callback.handler.class=" + classes + "OAuthBearerValidatorCallbackHandler"));
    }

    @Test
    void eachMissingPermissionIsAnOutageThatNamesIt() throws Exception {
        String settings = prepare("acl");
        broker.send("acl.jobs", "first", ONES);
        allow(AclOperation.DESCRIBE, ResourceType.TOPIC, "acl.jobs");
        allow(AclOperation.WRITE, ResourceType.TOPIC, "acl.results");
        allow(AclOperation.WRITE, ResourceType.TOPIC, "acl.dead");
        try (RunningService service = RunningService.start("256m", settings)) {
            awaitOutage(service, "Not authorized to access group: acl");
            allow(AclOperation.READ, ResourceType.GROUP, "acl");
            awaitOutage(service, "Not authorized to access topics: [acl.jobs]");
            allow(AclOperation.READ, ResourceType.TOPIC, "acl.jobs");
            broker.await("acl.dead", "first");
            await().until(() -> service.metric("warpline_dependency_up", "\"kafka\"") == 1
                    && service.metric("warpline_kafka_lag_records") == 0);

            awaitRefusal(service, "acl.replays");
            allow(AclOperation.READ, ResourceType.GROUP, "acl.replays");
            awaitRefusal(service, "acl.dead");
            allow(AclOperation.READ, ResourceType.TOPIC, "acl.dead");
            awaitRefusal(service, "acl.jobs");
            allow(AclOperation.WRITE, ResourceType.TOPIC, "acl.jobs");
            await().until(() -> service.post("/v1/dead-letters/replay?all=true", new byte[0]).status == 200);
            broker.awaitCommit("acl", 2);
            assertThat(service.log()).doesNotContain(SECRET);
        }
    }

    @Test
    void aStreamNeedsThePermissionsThatTheManualLists() throws Exception {
        try (RunningService service = RunningService.start("256m", prepare("granted"))) {
            StreamRig stream = StreamRig.prepare(broker, service, "plant");
            stream.send("k", "1", "bad", "2");
            allow(AclOperation.READ, ResourceType.TOPIC, "plant.in");
            allow(AclOperation.READ, ResourceType.GROUP, "granted.streams.");
            allow(AclOperation.READ, ResourceType.TOPIC, "granted.streams.");
            stream.save().has(201);
            stream.awaitFailure("Not authorized to create the topic granted.streams.plant.");
            allow(AclOperation.CREATE, ResourceType.TOPIC, "granted.streams.");
            stream.awaitFailure("Transactional Id authorization failed");
            allow(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, "granted.streams.");
            stream.awaitFailure("plant.out");
            for (String topic : List.of("plant.out", "granted.dead", "granted.streams.")) {
                allow(AclOperation.WRITE, ResourceType.TOPIC, topic);
            }
            assertThat(stream.totalsOf("k")).containsExactly(1, 3);
            stream.awaitStatus("state", "running");

            allow(AclOperation.DELETE, ResourceType.GROUP, "granted.streams.");
            allow(AclOperation.DELETE, ResourceType.TOPIC, "granted.streams.");
            service.delete(stream.path()).has(204);
            await().until(() ->
                    stream.ownAmong(broker.admin.listTopics().names().get()).isEmpty());
        }
    }

    private static String prepare(String name) throws Exception {
        return broker.prepare(name, 1).replace(broker.address, secureAddress)
                + " WARPLINE_DEVICES=cpu KAFKA_SECURITY_PROTOCOL=SASL_PLAINTEXT KAFKA_SASL_MECHANISM=OAUTHBEARER"
                + " KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL=" + tokenUrl
                + " KAFKA_SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID=warpline"
                + " KAFKA_SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET=" + SECRET;
    }

    private static void awaitOutage(RunningService service, String cause) {
        await().untilAsserted(() -> {
            assertThat(service.get("/q/health/ready").ok().text()).contains(cause);
            assertThat(service.metric("warpline_dependency_up", "\"kafka\"")).isZero();
        });
    }

    private static void awaitRefusal(RunningService service, String resource) {
        await().untilAsserted(() -> service.post("/v1/dead-letters/replay?all=true", new byte[0])
                .assertProblem(503, "unavailable", resource));
    }

    private static void allow(AclOperation operation, ResourceType type, String name) throws Exception {
        broker.admin
                .createAcls(List.of(new AclBinding(
                        new ResourcePattern(
                                type, name, name.endsWith(".") ? PatternType.PREFIXED : PatternType.LITERAL),
                        new AccessControlEntry("User:warpline", "*", operation, AclPermissionType.ALLOW))))
                .all()
                .get();
    }

    private static String tokenSignedBy(RSAKey key) throws JOSEException {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(),
                new JWTClaimsSet.Builder()
                        .subject("warpline")
                        .audience("kafka")
                        .issueTime(Date.from(Instant.now()))
                        .expirationTime(Date.from(Instant.now().plusSeconds(3600)))
                        .build());
        token.sign(new RSASSASigner(key));
        return token.serialize();
    }

    private static void startIssuer(String token) throws Exception {
        String credentials = "Basic " + Base64.getEncoder().encodeToString(("warpline:" + SECRET).getBytes(UTF_8));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/token", exchange -> {
            try (exchange) {
                boolean isKnown =
                        credentials.equals(exchange.getRequestHeaders().getFirst("Authorization"));
                byte[] body = json(isKnown ? "{'access_token': '" + token + "'}" : "{'error': 'invalid_client'}");
                exchange.sendResponseHeaders(isKnown ? 200 : 401, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        issuer = () -> server.stop(0);
        tokenUrl = "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
    }
}
