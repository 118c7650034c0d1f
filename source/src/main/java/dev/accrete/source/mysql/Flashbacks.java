package dev.accrete.source.mysql;

import dev.accrete.source.SqlConnection;

/** Finds TiDB's FLASHBACK CLUSTER, of which TiCDC sends no message, in the server's list of DDL jobs. */
public record Flashbacks(MySqlConnection server, String jobs) {
    private static final int UNKNOWN_TABLE = 1109;

    public Flashbacks(MySqlConnection server) {
        this(server, "information_schema.ddl_jobs");
    }

    /** The id of the last one among this many jobs, or zero. The server lists the newest jobs first. */
    public long last(long among) {
        try {
            return Long.parseLong(server.string("SELECT COALESCE(MAX(job_id), 0) FROM (SELECT job_id, job_type FROM "
                    + jobs + " LIMIT " + among + ") AS newest WHERE job_type = 'flashback cluster'"));
        } catch (SqlConnection.Refused e) {
            if (e.code() != UNKNOWN_TABLE) {
                throw e;
            }
            return 0;
        }
    }
}
