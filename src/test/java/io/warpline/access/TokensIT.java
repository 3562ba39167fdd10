package io.warpline.access;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.crypto.opts.AllowWeakRSAKey;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.Endpoint;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import io.warpline.testing.Tensors;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The service with an issuer of the test's own, which is down at first. */
class TokensIT {
    private static final byte[] ONES = json("{'x': [1, 1]}");
    private static final AtomicInteger FETCHES = new AtomicInteger();
    private static volatile JWKSet published;
    private static RSAKey key;

    @AutoClose
    static Endpoint issuer;

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start() throws Exception {
        key = new RSAKeyGenerator(2048).keyID("first").generate();
        issuer = new Endpoint((path, _) -> {
            FETCHES.incrementAndGet();
            if (published == null) {
                return null;
            }
            return path.equals("/.well-known/openid-configuration")
                    ? "{\"issuer\": \"@\", \"jwks_uri\": \"@/keys\"}".replace("@", issuer.url)
                    : published.toString();
        });
        service = RunningService.start(
                "256m",
                "WARPLINE_OIDC_ISSUER=" + issuer.url
                        + " WARPLINE_OIDC_AUDIENCE=warpline WARPLINE_OIDC_TENANT_CLAIM=team WARPLINE_API_KEYS=north:k$${e}y");
        run(signed(claims())).assertProblem(503, "unavailable", "issuer");
        assertThat(service.metric("warpline_dependency_up", "oidc")).isZero();
        run("k$${e}y").ok();
        published = new JWKSet(key);
        await().atMost(Server.PATIENCE).until(() -> run(signed(claims())).status == 200);
        assertThat(service.metric("warpline_dependency_up", "oidc")).isOne();
    }

    @AfterEach
    void noTokenIsLogged() {
        service.awaitJobsInFlight(0);
        assertThat(service.log()).doesNotContain("eyJ", "ERROR");
    }

    @Test
    void theClaimNamesTheTenantOnEveryKindOfRoute() throws Exception {
        byte[] large = Bodies.npy(Tensors.zeros(DType.INT8, Shape.of(8 << 20)));
        service.send(request("/v1/tensors/large", signed(claims())).PUT(HttpRequest.BodyPublishers.ofByteArray(large)))
                .has(201);
        assertThat(service.send(request("/v1/tensors", signed(claims()))).ok().text())
                .contains("large");
        service.send(request("/v1/jobs", signed(claims()))).ok();
        assertThat(service.send(request("/v1/tensors/large", "k$${e}y")).npyData())
                .hasSize(8 << 20);
        service.send(request("/v1/tensors/large", signed(claims().claim("team", "auth|south@example"))))
                .has(404);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-Zx9_entra-subject",
                "repo:octo-org/octo-repo:environment:West Europe",
                "project_path:group/project:ref_type:branch:ref:main",
                "o'brien@example.com",
                "CgNib2ISBWxvY2Fs==",
                "Jos\u00e9 \"%s\" \\ ../<b>"
            })
    void anySubjectIsATenantOfItsOwn(String subject) throws Exception {
        String token = signed(claims().claim("team", subject));
        assertThat(service.send(request("/v1/status", token))
                        .ok()
                        .json()
                        .get("tenant")
                        .asText())
                .isEqualTo(subject);
        service.send(request("/v1/tensors/own", token).PUT(HttpRequest.BodyPublishers.ofString("[1, 2]")))
                .has(201);
        assertThat(service.post(
                                "/v1/ops/sum",
                                json("{'x': {'tensor': 'own'}}"),
                                "Authorization",
                                "Bearer " + token,
                                "Prefer",
                                "respond-async, wait=200")
                        .data())
                .isEqualTo("3.0");
    }

    @Test
    void tenantsComeAndGoWithoutALimit() throws Exception {
        String first = signed(claims().claim("team", "first"));
        service.send(request("/v1/tensors/saved", first).PUT(HttpRequest.BodyPublishers.ofString("[1]")))
                .has(201);
        // A short key signs in microseconds.
        RSAKey quick = new RSAKeyGenerator(512, true).keyID("quick").generate();
        JWSSigner signer = new RSASSASigner(quick.toPrivateKey(), Set.of(AllowWeakRSAKey.getInstance()));
        publish(quick);
        String probe = sign(claims(), JWSAlgorithm.RS256, "quick", signer);
        await().until(() -> run(probe).status == 200);
        try (RawClient client = new RawClient(service)) {
            for (int tenant = 0; tenant <= 10_000; tenant++) {
                String token = sign(claims().claim("team", "visitor" + tenant), JWSAlgorithm.RS256, "quick", signer);
                client.write(RawClient.head("GET", "/v1/tensors", 0, "Authorization: Bearer " + token))
                        .read()
                        .ok();
            }
        }
        service.send(request("/v1/tensors/saved", first)).ok();
    }

    @Test
    void aTokenMustBeTheIssuersForThisServiceAndInDate() throws Exception {
        int fetches = FETCHES.get();
        Instant start = Instant.now();
        run(signed(claims().expirationTime(in(-120)))).assertProblem(401, "unauthenticated", "expired");
        for (JWTClaimsSet.Builder wrong : List.of(
                claims().audience("another"),
                claims().audience(List.of()),
                claims().issuer(issuer.url + "/another"),
                claims().expirationTime(null),
                claims().notBeforeTime(in(600)))) {
            run(signed(wrong)).assertProblem(401, "unauthenticated", "another issuer");
        }
        RSAKey stranger = new RSAKeyGenerator(2048).generate();
        for (String forged : List.of(
                "a.b.c",
                new PlainJWT(claims().build()).serialize(),
                sign(
                        claims(),
                        JWSAlgorithm.HS256,
                        "first",
                        new MACSigner(key.toPublicKey().getEncoded())),
                sign(claims(), JWSAlgorithm.RS256, "first", new RSASSASigner(stranger)))) {
            Reply refusal = run(forged).assertProblem(401, "unauthenticated", "neither");
            assertThat(refusal.headers.get("www-authenticate")).startsWith("Bearer");
        }
        for (int count = 0; count < 30; count++) {
            run(sign(claims(), JWSAlgorithm.RS256, "unknown" + count, new RSASSASigner(stranger)))
                    .has(401);
        }
        // The service fetches at most twice in five seconds.
        long periods = Duration.between(start, Instant.now()).toSeconds() / 5;
        assertThat(FETCHES.get() - fetches).isLessThanOrEqualTo(2 * (2 + (int) periods));
        for (Object team : new Object[] {null, List.of("north"), "north\n"}) {
            run(signed(claims().claim("team", team))).assertProblem(403, "forbidden", "'team'");
        }
    }

    @Test
    void aRememberedTokenStillExpires() throws Exception {
        // The clocks of the service and the issuer may be a minute apart. On a busy machine a token can arrive too
        // late.
        String token = await().until(() -> signed(claims().expirationTime(in(-56))), fresh -> run(fresh).status == 200);
        await().until(() -> run(token).status == 401);
    }

    @Test
    void aNewSigningKeyIsFetched() throws Exception {
        ECKey next = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
        publish(next);
        String token = sign(claims(), JWSAlgorithm.ES256, "second", new ECDSASigner(next));
        await().atMost(Server.PATIENCE).until(() -> run(token).status == 200);
    }

    private static void publish(JWK another) {
        published = new JWKSet(
                Stream.concat(published.getKeys().stream(), Stream.of(another)).toList());
    }

    private static JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .jwtID(UUID.randomUUID().toString())
                .issuer(issuer.url)
                .audience(List.of("account", "warpline"))
                .expirationTime(in(600))
                .claim("team", "north");
    }

    private static Date in(int seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    private static String signed(JWTClaimsSet.Builder claims) throws JOSEException {
        return sign(claims, JWSAlgorithm.RS256, "first", new RSASSASigner(key));
    }

    private static String sign(JWTClaimsSet.Builder claims, JWSAlgorithm algorithm, String keyId, JWSSigner signer)
            throws JOSEException {
        SignedJWT token =
                new SignedJWT(new JWSHeader.Builder(algorithm).keyID(keyId).build(), claims.build());
        token.sign(signer);
        return token.serialize();
    }

    private static HttpRequest.Builder request(String path, String token) {
        return service.request(path).header("Authorization", "Bearer " + token);
    }

    private static Reply run(String token) {
        return service.post("/v1/ops/sum", ONES, "Authorization", "Bearer " + token);
    }
}
