-- Keeps the application's updates and deletes working. The server refuses them on a published table that has no
-- replica identity, or a generated column in it.
DECLARE
  mark CONSTANT text := 'accrete_full_until_keyed';
  leaf record;
  identity "char";
  marked bool;
  context text;
  suspects oid[] := '{}';
BEGIN
  -- Each statement below fires the trigger again, which then has only to report.
  GET DIAGNOSTICS context = PG_CONTEXT;
  IF cardinality(string_to_array(context, '{name}.report()')) > 2 THEN
    RETURN;
  END IF;
  FOR leaf IN
    SELECT (t ->> 'oid')::oid AS root, t ->> 'membership' ~ '/.' AS published, (l ->> 'oid')::oid AS oid,
      l ->> 'name' AS name, l ->> 'generated' AS generated, json_array_length(l -> 'identity') > 0 AS identified
    FROM json_array_elements(tables) t, json_array_elements(t -> 'leaves') l WHERE (l ->> 'logged')::bool
  LOOP
    SELECT relreplident, EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND conname = mark)
    INTO identity, marked FROM pg_class c WHERE c.oid = leaf.oid;
    IF marked AND identity = 'f' AND current_query() !~* $re$replica\s+identity\s+full$re$ AND EXISTS (
      SELECT FROM pg_index WHERE indrelid = leaf.oid AND indisprimary AND indimmediate AND indisvalid)
    THEN
      EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY DEFAULT, DROP CONSTRAINT %I', leaf.name, mark);
    ELSIF marked AND (identity <> 'f' OR current_query() ~* $re$replica\s+identity\s+full$re$) THEN
      -- The application has chosen a replica identity itself.
      EXECUTE format('ALTER TABLE ONLY %s DROP CONSTRAINT %I', leaf.name, mark);
    ELSIF leaf.published AND identity <> 'f' AND NOT leaf.identified THEN
      -- The constraint checks nothing. It only records, on the table, that the identity is to be set back.
      EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', leaf.name)
        || CASE WHEN identity = 'd' THEN format(', ADD CONSTRAINT %I CHECK (true) NO INHERIT NOT VALID', mark) ELSE '' END;
      RAISE WARNING 'Accrete set REPLICA IDENTITY FULL on %, which is published and has no key now', leaf.name;
      suspects := suspects || leaf.root;
    ELSIF leaf.published AND leaf.generated IS NOT NULL THEN
      suspects := suspects || leaf.root;
    END IF;
  END LOOP;
  IF cardinality(suspects) > 0 AND current_setting('server_version_num')::int >= 180000 THEN
    PERFORM {name}.withdraw(root) FROM (SELECT DISTINCT unnest(suspects)) once (root);
  END IF;
END;
