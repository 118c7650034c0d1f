package dev.accrete.control.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.spi.ContextAware;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.spi.LifeCycle;
import ch.qos.logback.core.util.FileSize;
import dev.accrete.control.project.Project;
import dev.accrete.core.settings.Logging;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** Sets up SLF4J's output. A command logs nothing unless it becomes the controller. */
public final class ControllerLog extends ContextAwareBase implements Configurator {
    private static final FileSize LARGEST_FILE = FileSize.valueOf("20MB");
    private static final int OLD_FILES = 4;
    /** A name from a database cannot start a line of its own. */
    private static final String TEXT =
            "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace(%msg){'\\p{Cntrl}', ' '}%n%ex";

    /** Logback calls this when it starts. */
    @Override
    public ExecutionStatus configure(LoggerContext context) {
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    public static void open(Project project) {
        Logging settings = project.settings().log();
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        OutputStreamAppender<ILoggingEvent> appender =
                settings.to() == Logging.Destination.FILE ? rotating(context, file(project)) : standardError();
        appender.setEncoder(encoder(context, settings.format()));
        Level level = Level.toLevel(settings.level().name());
        context.getLogger("dev.accrete").setLevel(level);
        // Below warnings the libraries log their settings and requests, which can have secrets in them.
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(level.isGreaterOrEqual(Level.WARN) ? level : Level.WARN);
        root.addAppender(started(context, appender));
    }

    /** The next step for a failure that has none of its own. */
    public static String help(Project project) {
        return project.settings().log().to() == Logging.Destination.FILE
                ? "see " + file(project)
                : "see the controller's log";
    }

    private static Path file(Project project) {
        return project.state().resolve("logs/controller.log");
    }

    private static OutputStreamAppender<ILoggingEvent> standardError() {
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setTarget("System.err");
        return appender;
    }

    private static OutputStreamAppender<ILoggingEvent> rotating(LoggerContext context, Path file) {
        RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
        appender.setFile(file.toString());
        FixedWindowRollingPolicy numbering = new FixedWindowRollingPolicy();
        numbering.setParent(appender);
        numbering.setFileNamePattern(file.toString().replace("%", "\\%") + ".%i");
        numbering.setMaxIndex(OLD_FILES);
        appender.setRollingPolicy(started(context, numbering));
        SizeBasedTriggeringPolicy<ILoggingEvent> size = new SizeBasedTriggeringPolicy<>();
        size.setMaxFileSize(LARGEST_FILE);
        appender.setTriggeringPolicy(started(context, size));
        return appender;
    }

    private static Encoder<ILoggingEvent> encoder(LoggerContext context, Logging.Format format) {
        if (format == Logging.Format.TEXT) {
            PatternLayoutEncoder text = new PatternLayoutEncoder();
            text.setPattern(TEXT);
            text.setCharset(StandardCharsets.UTF_8);
            return started(context, text);
        }
        JsonEncoder json = new JsonEncoder();
        json.setWithFormattedMessage(true);
        json.setWithMessage(false);
        json.setWithArguments(false);
        json.setWithContext(false);
        json.setWithSequenceNumber(false);
        json.setWithNanoseconds(false);
        json.setWithMDC(false);
        return started(context, json);
    }

    private static <T extends ContextAware & LifeCycle> T started(LoggerContext context, T part) {
        part.setContext(context);
        part.start();
        return part;
    }
}
