package io.warpline.http;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.kafka.KafkaSource;
import io.warpline.kafka.replay.DeadLetters;
import io.warpline.kafka.replay.LetterEntry;
import io.warpline.kafka.replay.LetterId;
import io.warpline.kafka.replay.LetterState;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** Lists and replays the Kafka jobs that failed. {@code openapi.yaml} describes both routes. */
@Path(DeadLetterResource.ROOT)
@RunOnVirtualThread
public final class DeadLetterResource {
    static final String ROOT = "/v1/dead-letters";

    private static final int DEFAULT_PAGE = 100;
    private static final int MAX_PAGE = 1000;
    private static final int MAX_IDS = 100;
    private static final int MAX_REPLAYS = 100_000;

    private static final List<String> CODES =
            Stream.of(Code.values()).map(Code::label).distinct().toList();

    /** {@code next} is the address of the next page, if there may be one. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Listing(
            String topic,
            boolean topicExists,
            List<LetterEntry> deadLetters,
            @Nullable String next) {}

    /** {@code next} is the address that goes on with the replay, if letters may be left. */
    public record Outcome(
            int replayed,
            int skipped,
            List<DeadLetters.Skip> skips,
            @Nullable String next) {}

    private final Optional<KafkaSource> source;

    DeadLetterResource(Optional<KafkaSource> source) {
        this.source = source;
    }

    @Operation(hidden = true)
    @GET
    public Listing listDeadLetters(@Context RoutingContext routing) {
        DeadLetters letters = lettersOf(routing);
        QueryParameters query = new QueryParameters(routing, "code", "state", "limit", "cursor");
        Set<String> codes = codesIn(query);
        List<LetterState> states = query.has("state")
                ? query.list("state").map(LetterState::named).distinct().toList()
                : List.of(LetterState.WAITING);
        int limit = (int) query.number("limit", DEFAULT_PAGE, MAX_PAGE);
        LetterId from = query.text("cursor").map(LetterId::parse).orElse(LetterId.FIRST);
        String filter = (codes.isEmpty() ? "" : "&code=" + String.join(",", codes)) + "&state="
                + states.stream().map(LetterState::label).collect(Collectors.joining(","));
        return letters.list(codes, Set.copyOf(states), from, limit)
                .map(page -> new Listing(
                        letters.topicName,
                        true,
                        page.entries(),
                        page.next() == null ? null : ROOT + "?limit=" + limit + filter + "&cursor=" + page.next()))
                .orElseGet(() -> new Listing(letters.topicName, false, List.of(), null));
    }

    @Operation(hidden = true)
    @POST
    @Path("replay")
    public Outcome replayDeadLetters(@Context RoutingContext routing) {
        DeadLetters letters = lettersOf(routing);
        QueryParameters query = new QueryParameters(routing, "id", "again", "code", "all", "limit", "until");
        if (Stream.of(query.has("id"), query.has("code"), query.isTrue("all"))
                        .filter(Boolean::booleanValue)
                        .count()
                != 1) {
            throw Problem.invalid(
                    "Say in the query what to replay, with one of id=0-17,0-18 or code=internal,not-found or all=true.");
        }
        return query.has("id") ? replayNamed(letters, query) : replayWaiting(letters, query);
    }

    private static Outcome replayNamed(DeadLetters letters, QueryParameters query) {
        if (query.has("limit") || query.has("until")) {
            throw Problem.invalid("The parameters 'limit' and 'until' go with 'code' or 'all', and not with 'id'.");
        }
        Set<LetterId> ids = query.list("id").map(LetterId::parse).collect(Collectors.toCollection(LinkedHashSet::new));
        if (ids.size() > MAX_IDS) {
            throw Problem.invalid("A request may name %d dead letters, but names %d.", MAX_IDS, ids.size());
        }
        DeadLetters.Replayed done = letters.replay(ids, query.isTrue("again"));
        return new Outcome(done.replayed(), done.skipped(), done.skips(), null);
    }

    private static Outcome replayWaiting(DeadLetters letters, QueryParameters query) {
        if (query.has("again")) {
            throw Problem.invalid("A dead letter is replayed again only by its id.");
        }
        Set<String> codes = codesIn(query);
        int limit = (int) query.number("limit", MAX_REPLAYS, MAX_REPLAYS);
        DeadLetters.Replayed done = letters.replay(
                codes,
                limit,
                query.has("until")
                        ? query.list("until").map(DeadLetterResource::offsetIn).toList()
                        : null);
        String next = ROOT + "/replay?" + (codes.isEmpty() ? "all=true" : "code=" + String.join(",", codes)) + "&limit="
                + limit + "&until=" + StringUtils.join(done.until(), ',');
        return new Outcome(done.replayed(), done.skipped(), done.skips(), done.until() == null ? null : next);
    }

    private DeadLetters lettersOf(RoutingContext routing) {
        return source.orElseThrow(() -> Problem.of(
                        Code.NOT_FOUND, "There are no dead letters, since KAFKA_BOOTSTRAP_SERVERS is not set."))
                .deadLettersFor(RequestTenant.of(routing));
    }

    private static Set<String> codesIn(QueryParameters query) {
        return query.list("code")
                .map(code -> Names.match("code", code, CODES))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static long offsetIn(String text) {
        long offset = NumberUtils.toLong(text, -1);
        if (offset < 0) {
            throw Problem.invalid("The parameter 'until' must be as the last answer's 'next' gave it.");
        }
        return offset;
    }
}
