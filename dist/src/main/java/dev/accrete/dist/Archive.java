package dev.accrete.dist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.accrete.cli.Main;
import dev.accrete.control.engines.Engine;
import dev.accrete.core.text.Names;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/** Writes the package: the command, each engine's class path, the manual, and the notices of all that it bundles. */
public final class Archive {
    private static final List<String> PROGRAMS = List.of("cli", "broker", "capture", "ingest", "merge");
    private static final Pattern NOTICE =
            Pattern.compile("(?i)(META-INF/)?[^/]*(licen[cs]e|notice|copying)[^/]*(?<!\\.class)");
    private static final Pattern DECLARED = Pattern.compile("(?s)<license>.*?<name>(.*?)</name>");
    private static final Pattern PARENT = Pattern.compile("(?s)<parent>(.*?)</parent>");

    private final TarArchiveOutputStream tar;
    private final String top;

    private Archive(TarArchiveOutputStream tar, String top) {
        this.tar = tar;
        this.top = top;
    }

    /** Takes the checkout, the version, and Maven's local repository. */
    public static void main(String[] arguments) throws IOException {
        Path checkout = Path.of(arguments[0]);
        String name = "accrete-" + arguments[1];
        GzipParameters quickly = new GzipParameters();
        // Jars are compressed already.
        quickly.setCompressionLevel(1);
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GzipCompressorOutputStream(
                new BufferedOutputStream(Files.newOutputStream(checkout.resolve("dist/target/" + name + ".tar.gz"))),
                quickly))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            new Archive(tar, name).write(checkout, Path.of(arguments[2]));
        }
    }

    private void write(Path checkout, Path repository) throws IOException {
        add("bin/accrete", Files.readAllBytes(checkout.resolve("accrete")));
        add("share/accrete-completion.bash", Main.completion().getBytes(UTF_8));
        for (String part : List.of("LICENSE", "NOTICE", "README.md", "docs", "schemas", "deploy")) {
            try (Stream<Path> files = Files.walk(checkout.resolve(part))) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    add(checkout.relativize(file).toString(), Files.readAllBytes(file));
                }
            }
        }
        Map<String, Path> jars = new TreeMap<>();
        for (String program : PROGRAMS) {
            List<String> names = new ArrayList<>();
            for (Path jar : Engine.builtClassPath(checkout, program)) {
                // Two groups can have a jar of one name.
                String file = jar.getFileName().toString();
                names.add(
                        jars.computeIfAbsent(file, first -> jar).equals(jar)
                                ? file
                                : Names.digest(repository.relativize(jar).toString(), 6) + "-" + file);
                jars.put(names.get(names.size() - 1), jar);
            }
            add("lib/" + program + ".classpath", (String.join("\n", names) + "\n").getBytes(UTF_8));
        }
        StringBuilder index = new StringBuilder(
                "Each bundled library, with the licence that its makers declare. Its own notices are in the folder of its name.\n\n");
        for (Map.Entry<String, Path> jar : jars.entrySet()) {
            add("lib/" + jar.getKey(), Files.readAllBytes(jar.getValue()));
            if (jar.getValue().startsWith(repository)) {
                Path version = requireNonNull(jar.getValue().getParent());
                index.append(jar.getKey())
                        .append(": ")
                        .append(licences(version, repository))
                        .append('\n');
                addNotices(jar.getKey(), jar.getValue());
            }
        }
        add("licenses/INDEX.txt", index.toString().getBytes(UTF_8));
    }

    /** From the POM in a folder of the repository, or else from its parent's. */
    private static String licences(Path folder, Path repository) throws IOException {
        Path pom =
                folder.resolve(requireNonNull(folder.getParent()).getFileName() + "-" + folder.getFileName() + ".pom");
        String text = Files.exists(pom) ? Files.readString(pom, ISO_8859_1) : "";
        String declared = DECLARED.matcher(text)
                .results()
                .map(found -> found.group(1).strip().replaceAll("\\s+", " "))
                .collect(joining("; "));
        Matcher parent = PARENT.matcher(text);
        if (!declared.isEmpty() || !parent.find()) {
            return declared.isEmpty() ? "none declared; see its notices" : declared;
        }
        UnaryOperator<String> field = name -> parent.group(1)
                .replaceFirst("(?s).*<" + name + ">(.*?)</" + name + ">.*", "$1")
                .strip();
        return licences(
                repository
                        .resolve(field.apply("groupId").replace('.', '/'))
                        .resolve(field.apply("artifactId"))
                        .resolve(field.apply("version")),
                repository);
    }

    private void addNotices(String name, Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : zip.stream()
                    .filter(candidate -> NOTICE.matcher(candidate.getName()).matches())
                    .toList()) {
                add(
                        "licenses/" + name + "/" + entry.getName().replace('/', '-'),
                        zip.getInputStream(entry).readAllBytes());
            }
        }
    }

    private void add(String name, byte[] content) throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(top + "/" + name);
        entry.setSize(content.length);
        entry.setMode(name.startsWith("bin/") ? 0755 : 0644);
        tar.putArchiveEntry(entry);
        tar.write(content);
        tar.closeArchiveEntry();
    }
}
