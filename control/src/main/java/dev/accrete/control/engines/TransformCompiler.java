package dev.accrete.control.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.accrete.core.AccreteException;
import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.core.transform.Transform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles generated transforms in memory, each text once. */
public final class TransformCompiler {
    private final Map<String, CompiledTransform> compiled = new HashMap<>();

    public synchronized CompiledTransform of(String source) {
        compile(List.of(source));
        return requireNonNull(compiled.get(source));
    }

    /** Many at once cost little more than one. */
    public synchronized void compile(List<String> sources) {
        List<Source> missing = sources.stream()
                .filter(source -> !compiled.containsKey(source))
                .map(Source::new)
                .toList();
        if (missing.isEmpty()) {
            return;
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw AccreteException.usage(
                    "this Java has no compiler for the generated transforms", "install a JDK, 17 or later, not a JRE");
        }
        DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
        try (StandardJavaFileManager standard = compiler.getStandardFileManager(problems, Locale.ROOT, UTF_8)) {
            standard.setLocationFromPaths(
                    StandardLocation.CLASS_PATH,
                    List.of(Path.of(Transform.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())));
            List<String> options = List.of("-proc:none", "-source", "17", "-target", "17", "-nowarn");
            if (!compiler.getTask(null, new Collecting(standard), problems, options, null, missing)
                    .call()) {
                throw AccreteException.broken(
                        "a generated transform does not compile: "
                                + problems.getDiagnostics().get(0).getMessage(Locale.ROOT),
                        "please report this");
            }
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String text;

        Source(String text) {
            super(URI.create("memory:///" + UUID.randomUUID() + "/TableTransform.java"), Kind.SOURCE);
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }
    }

    private final class Collecting extends ForwardingJavaFileManager<JavaFileManager> {
        Collecting(JavaFileManager standard) {
            super(standard);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String className, JavaFileObject.Kind kind, FileObject source) {
            return new SimpleJavaFileObject(URI.create("memory:///" + className), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            compiled.put(((Source) source).text, CompiledTransform.of(className, toByteArray()));
                        }
                    };
                }
            };
        }
    }
}
