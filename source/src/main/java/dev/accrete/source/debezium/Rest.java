package dev.accrete.source.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kafka Connect's or a schema registry's HTTP interface. A user and a password in its address are sent, and never printed. */
final class Rest {
    private static final Duration LIMIT = Duration.ofSeconds(20);
    private static final Pattern LOGIN = Pattern.compile("(?s)(?<=://)(.*)@");
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(LIMIT)
            .build();

    private final String setting;
    private final String address;
    private final Optional<String> login;

    /** {@code setting} is the address's name in accrete.yaml. */
    Rest(String setting, String url) {
        this.setting = setting;
        Matcher found = LOGIN.matcher(url);
        login = found.find() ? Optional.of(found.group(1)) : Optional.empty();
        address = found.replaceFirst("").replaceFirst("/+$", "");
    }

    /** Empty if the server has no such thing. */
    Optional<JsonNode> get(String path) {
        try {
            HttpRequest.Builder request =
                    HttpRequest.newBuilder(URI.create(address + path)).timeout(LIMIT);
            login.ifPresent(pair -> request.header(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8))));
            HttpResponse<byte[]> answer = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            if (answer.statusCode() == 404) {
                return Optional.empty();
            }
            if (answer.statusCode() != 200) {
                throw failure("it answered " + answer.statusCode());
            }
            return Optional.of(Json.MAPPER.readTree(answer.body()));
        } catch (IOException | IllegalArgumentException | InterruptedException e) {
            // A parser's message quotes the answer, which may have the connector's password.
            throw failure(e.getClass().getSimpleName());
        }
    }

    private AccreteException failure(String why) {
        return AccreteException.broken(
                "cannot read " + address + ": " + why, "check `" + setting + "` under `debezium`");
    }

    @Override
    public String toString() {
        return address;
    }
}
