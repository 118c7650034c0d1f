-- Writes the new shape of each table that a statement touched into the WAL. It runs with the rights of whoever
-- ran the statement, and no error in it reaches them.
CREATE OR REPLACE FUNCTION {name}.report() RETURNS event_trigger LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET jit = off SET quote_all_identifiers = off
AS $report$
-- revision {revision}
DECLARE
  touched oid[];
  classes oid[];
  names text[];
  statements text[];
  dropped int8[];
  empty int8[];
  tables json;
BEGIN
  IF tg_event = 'table_rewrite' THEN
    PERFORM pg_logical_emit_message(true, '{name}', json_build_object('version', 1,
      'rewriting', pg_event_trigger_table_rewrite_oid()::int8, 'reason', pg_event_trigger_table_rewrite_reason())::text);
    RETURN;
  ELSIF tg_event = 'sql_drop' THEN
    -- The end of an ALTER TABLE is yet to come. Of other drops, only the locks tell which tables lost a part.
    IF tg_tag = 'ALTER TABLE' OR NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary) THEN
      RETURN;
    END IF;
    dropped := ARRAY(SELECT objid FROM pg_event_trigger_dropped_objects() WHERE object_type = 'table' AND NOT is_temporary);
    names := ARRAY(SELECT object_name FROM pg_event_trigger_dropped_objects() WHERE original AND object_name IS NOT NULL);
    SELECT array_agg('pg_class'::regclass::oid), array_agg(relation) INTO classes, touched FROM pg_locks
    WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode IN ('AccessExclusiveLock', 'ShareUpdateExclusiveLock');
  ELSE
    SELECT array_agg(classid), array_agg(objid) INTO classes, touched FROM pg_event_trigger_ddl_commands()
    WHERE schema_name IS DISTINCT FROM 'pg_temp';
    names := ARRAY(SELECT relname::text FROM pg_class WHERE oid = ANY (touched)
      UNION SELECT typname::text FROM pg_type WHERE oid = ANY (touched));
  END IF;
  -- Those objects, what inherits from them, and what has a column of their type.
  touched := ARRAY(
    WITH RECURSIVE reached (class, oid) AS (
      SELECT * FROM unnest(classes, touched)
      UNION
      SELECT next.* FROM reached, LATERAL (
        SELECT 'pg_class'::regclass::oid, indrelid FROM pg_index WHERE class = 'pg_class'::regclass AND indexrelid = reached.oid
        UNION ALL
        SELECT class, inhrelid FROM pg_inherits WHERE class = 'pg_class'::regclass AND inhparent = reached.oid
        UNION ALL
        -- A composite type keeps its attributes in a relation of its own.
        SELECT 'pg_type'::regclass::oid, reltype FROM pg_class
        WHERE class = 'pg_class'::regclass AND pg_class.oid = reached.oid AND relkind = 'c'
        UNION ALL
        SELECT classid, objid FROM pg_depend WHERE refclassid = class AND refobjid = reached.oid
          AND (classid = 'pg_type'::regclass OR classid = 'pg_class'::regclass AND class <> classid)) next)
    SELECT oid FROM reached WHERE class = 'pg_class'::regclass);
  IF tg_event = 'ddl_command_end' THEN
    empty := ARRAY(SELECT oid FROM pg_class WHERE oid = ANY (touched) AND CASE WHEN relispartition AND relkind = 'r'
      AND oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock')
      THEN pg_relation_size(oid) = 0 END);
  END IF;
  touched := ARRAY(
    WITH RECURSIVE up (oid) AS (SELECT unnest(touched) UNION SELECT inhparent FROM up JOIN pg_inherits ON inhrelid = up.oid)
    SELECT oid FROM up);
  IF cardinality(touched) = 0 AND dropped IS NULL THEN
    RETURN;
  END IF;
  SELECT json_agg(description) INTO tables FROM (
        {describe}
        AND c.oid = ANY (touched) AND c.relpersistence <> 't'
        AND (NOT c.relispartition OR c.oid IN (SELECT prrelid FROM pg_publication_rel))) described;
  IF tables IS NOT NULL OR cardinality(dropped) > 0 THEN
    -- The query may have rows' values too, which could be masked ones, so only the statements for these objects are sent.
    IF EXISTS (SELECT FROM json_array_elements(tables) t WHERE t ->> 'membership' <> '') OR cardinality(dropped) > 0 THEN
      {statements}
    END IF;
    -- The server converts rows from the database's encoding, but sends a message's bytes as they are.
    PERFORM pg_logical_emit_message(true, '{name}', convert_to(json_build_object('version', 1,
      'statement', tg_tag, 'statements', statements,
      'tables', tables, 'dropped', dropped, 'empty', empty)::text, 'UTF8'));
    -- The server orders a message by where it ends, and a row by where it starts. With nothing between the two, the
    -- transaction's next row would tie with the report, and be decoded before it.
    PERFORM pg_logical_emit_message(true, '{name}-spacer', '');
  END IF;
  {identities}
EXCEPTION WHEN OTHERS THEN
  BEGIN
    PERFORM pg_logical_emit_message(true, '{name}', '{}');
  EXCEPTION WHEN OTHERS THEN
    NULL;
  END;
  RAISE WARNING 'Accrete''s DDL trigger failed, and the statement goes on: %', SQLERRM;
END
$report$;
