package dev.accrete.control.table;

import dev.accrete.control.engines.Ingestion;
import dev.accrete.control.engines.Kafka;
import dev.accrete.control.engines.OnDemand;
import dev.accrete.control.engines.TransformCompiler;
import dev.accrete.control.project.Checkout;
import dev.accrete.lake.Lake;
import java.util.function.Consumer;

/** What every table's work shares. */
public record Services(
        Lake lake,
        Kafka kafka,
        Ingestion ingestion,
        OnDemand merge,
        OnDemand spark,
        TransformCompiler compiler,
        LakeTables lakeTables,
        AuditLog audit,
        LongJobSlots longJobs,
        Checkout checkout,
        Consumer<String> progress) {}
