package dev.accrete.core.generate;

import static dev.accrete.core.Samples.generate;
import static dev.accrete.core.Samples.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.Samples;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.settings.Settings;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's files play the earlier release's, against a made-up later generator that rewords and tunes them. */
class EarlierReleaseTest {
    private static final Shape SHAPE = shape("id int!", "n int", "note text");
    private static final GeneratedFiles OLD = generate("", SHAPE);
    private static final Map<String, String> STAMPED = Manifest.addTo(OLD, 1);

    private static Map<String, String> later(String sink, Shape shape) {
        TreeMap<String, String> files = new TreeMap<>(generate(sink, shape).files());
        files.replaceAll((name, text) -> text.replace("_accrete_rank", "_rank").replace("level: '1'", "level: '3'"));
        files.put("new.sql", "SELECT 1\n");
        return Manifest.addTo(new GeneratedFiles(files), 2);
    }

    private static Map<String, String> with(Map<String, String> folder, String name, String text) {
        Map<String, String> edited = new TreeMap<>(folder);
        edited.merge(name, text, String::concat);
        return edited;
    }

    @Test
    void aManifestVouchesForUneditedFilesWithoutGit() {
        assertThat(EarlierRelease.generated(STAMPED, later("", SHAPE), name -> false))
                .isTrue();
        assertThat(EarlierRelease.generated(STAMPED, later("merge-interval: 5m", SHAPE), name -> false))
                .isTrue();
    }

    @Test
    void anEditToAnyFileIsNotAnEarlierRelease() {
        assertThat(with(STAMPED, "extra.sql", "").keySet()).allSatisfy(name -> {
            assertThat(EarlierRelease.generated(with(STAMPED, name, "# mine\n"), later("", SHAPE), any -> true))
                    .isFalse();
            assertThat(EarlierRelease.generated(with(OLD.files(), name, "# mine\n"), STAMPED, any -> true))
                    .isFalse();
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "buckets: 2",
                "table: other",
                "key: [n]",
                "copy-on-write: true",
                "format-version: 3",
                "erase-within: 2d",
                "columns: {note: {exclude: true}}",
                "columns: {note: {mask: hash}}",
                "columns: {note: {rename: text}}",
                "columns: {n: {convert: epoch-seconds}}",
                "columns: {future: {mask: null}}"
            })
    void aSettingThatNobodyGeneratedForIsNotAnEarlierRelease(String sink) {
        assertThat(EarlierRelease.generated(STAMPED, later(sink, SHAPE), name -> true))
                .isFalse();
        assertThat(EarlierRelease.generated(OLD.files(), later(sink, SHAPE), name -> true))
                .isFalse();
    }

    @Test
    void norIsAContractThatNobodyGeneratedFor() {
        assertThat(EarlierRelease.generated(
                        STAMPED, later("", shape("id int!", "n bigint", "note text")), name -> true))
                .isFalse();
    }

    @Test
    void filesWithNoManifestNeedGitOnceTheGeneratorHasChanged() {
        assertThat(EarlierRelease.generated(OLD.files(), STAMPED, name -> false))
                .isTrue();
        assertThat(EarlierRelease.generated(OLD.files(), later("", SHAPE), name -> true))
                .isTrue();
        assertThat(EarlierRelease.generated(OLD.files(), later("", SHAPE), name -> !name.equals("merge.sql")))
                .isFalse();
        assertThat(EarlierRelease.generated(with(OLD.files(), "topic.yaml", "{"), later("", SHAPE), name -> true))
                .isFalse();
    }

    @Test
    void aTableRunsTheEarlierFilesUntilSomethingChangesWhatIsGenerated() {
        ProjectTable current = new ProjectTable(
                Samples.config(""),
                Contract.first(Dialect.MYSQL, Samples.ORDERS.name(), SHAPE),
                Settings.Topics.DEFAULT);
        Map<String, String> folder = with(OLD.files(), "merge.sql", "-- as it was\n");
        ProjectTable table = current.running(folder);
        assertThat(table).isEqualTo(current);
        assertThat(table.files().merge()).endsWith("-- as it was\n");
        assertThat(table.with(Samples.config("merge-interval: 5m").sink()).folderContent())
                .isEqualTo(folder);
        assertThat(table.regenerated().folderContent()).isEqualTo(current.folderContent());

        Shape wider = shape("id int!", "n bigint", "note text");
        assertThat(table.evolve(wider, Map.of()).folderContent()).isEqualTo(Manifest.addTo(generate("", wider)));
    }
}
