package dev.accrete.capture.ticdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

class BacklogTest {
    /** Above 2^53, where a double would lose the last digits. */
    private static final long START = 471_000_000_000_000_001L;

    private record Sent(int partition, String json) {}

    private static String row(long time, String type, int id) {
        return "{\"database\":\"d\",\"table\":\"t\",\"type\":\"%s\",\"data\":[{\"id\":\"%d\"}],\"_tidb\":{\"commitTs\":%d}}"
                .formatted(type, id, time);
    }

    private static String watermark(long time) {
        return "{\"type\":\"TIDB_WATERMARK\",\"_tidb\":{\"watermarkTs\":" + time + "}}";
    }

    private static void drain(Backlog backlog, List<String> into) {
        for (List<CanalMessage> next = backlog.first(); !next.isEmpty(); next = backlog.first()) {
            next.forEach(message -> into.add(
                    message instanceof CanalMessage.Row row
                            ? (row.time() - START) + " " + row.operation()
                            : "unusable"));
            backlog.passed(next.get(0).time() + 1);
        }
        backlog.passed(backlog.watermark());
    }

    @net.jqwik.api.Property(seed = "7", tries = 200)
    void eachChangeComesOnceInCommitOrderWhateverIsReplayedOrRestarted(@net.jqwik.api.ForAll long seed) {
        Random random = new Random(seed);
        List<List<String>> partitions = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        List<Sent> history = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int time = 0; time < 30; time++) {
            List<Sent> sent = new ArrayList<>(List.of(
                    new Sent(random.nextInt(3), row(START + time, "INSERT", time)),
                    new Sent(random.nextInt(3), row(START + time, "DELETE", time))));
            expected.addAll(List.of(time + " delete", time + " insert"));
            for (int partition = 0; partition < 3; partition++) {
                if (random.nextBoolean()) {
                    sent.add(new Sent(partition, watermark(START + time + 1)));
                }
            }
            history.addAll(sent);
            if (random.nextInt(5) == 0) {
                sent.addAll(history.subList(random.nextInt(history.size()), history.size()));
            }
            sent.forEach(message -> partitions.get(message.partition).add(message.json));
        }

        List<String> given = new ArrayList<>();
        Map<Integer, Long> next = new HashMap<>(Map.of(0, 0L, 1, 0L, 2, 0L));
        Backlog backlog = new Backlog(next, START);
        long done = START;
        while (done < START + 30) {
            int partition = random.nextInt(3);
            long offset = next.get(partition);
            // Watermarks never stop.
            String message = offset < partitions.get(partition).size()
                    ? partitions.get(partition).get((int) offset)
                    : watermark(START + 30);
            backlog.add(partition, offset, message.getBytes(UTF_8));
            next.put(partition, offset + 1);
            drain(backlog, given);
            done = Math.max(done, backlog.watermark());
            if (random.nextInt(100) == 0) {
                next.putAll(backlog.offsets());
                backlog = new Backlog(next, done);
            }
        }
        assertThat(given).isEqualTo(expected);
    }

    @net.jqwik.api.Property(seed = "7")
    void aDamagedMessageIsNeverSkippedAndNeverThrows(@net.jqwik.api.ForAll long seed) {
        Random random = new Random(seed);
        byte[] bytes = row(START, "INSERT", 1).getBytes(UTF_8);
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
        assertThat(CanalMessage.read(
                        Arrays.copyOf(bytes, random.nextBoolean() ? bytes.length : random.nextInt(bytes.length)),
                        START))
                .isNotEmpty();
    }
}
