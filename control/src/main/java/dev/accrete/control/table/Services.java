package dev.accrete.control.table;

import dev.accrete.control.engines.Ingestion;
import dev.accrete.control.engines.Kafka;
import dev.accrete.control.engines.Supervisor;
import dev.accrete.control.engines.TransformCompiler;
import dev.accrete.lake.Lake;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What every table's work shares.
 *
 * @param longJobs limits how many tables read the source or rewrite themselves at once, so that the rest keep merging
 */
public record Services(
        Lake lake,
        Kafka kafka,
        Ingestion ingestion,
        Supervisor spark,
        TransformCompiler compiler,
        LakeTables lakeTables,
        Audit audit,
        Semaphore longJobs,
        BooleanSupplier hasLease,
        Consumer<String> progress) {}
