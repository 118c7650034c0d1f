-- Takes a table out of the publication if the server would refuse its updates for a generated column. It runs with its
-- owner's rights, since whoever alters a table may not alter the publication. It does nothing else, so anyone may call it.
CREATE OR REPLACE FUNCTION {name}.withdraw(root oid) RETURNS void LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off AS $withdraw$
BEGIN
  IF EXISTS (SELECT FROM (
        {describe}
        AND c.oid = root) described, json_array_elements(description -> 'leaves') leaf
    WHERE description ->> 'membership' ~ '/.' AND leaf ->> 'generated' IS NOT NULL)
  THEN
    EXECUTE format('ALTER PUBLICATION {name} DROP TABLE ONLY %s', root::regclass);
    RAISE WARNING 'Accrete stopped copying %, since updates would fail with a generated column in its replica identity', root::regclass;
  END IF;
END
$withdraw$;
GRANT USAGE ON SCHEMA {name} TO PUBLIC;
GRANT EXECUTE ON FUNCTION {name}.withdraw(oid) TO PUBLIC;
