package dev.accrete.gate;

import dev.accrete.core.rules.CheckFinding;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableName;
import java.util.List;
import java.util.Map;

/** What a check found, and the shape of each checked table after the change. */
public record CheckResult(List<CheckFinding> findings, Map<TableName, Shape> shapes) {}
