DECLARE
  query text;
  token text;
  previous text := '';
  statement text := '';
  candidates text[] := '{}';
  -- What ends the string, the quoted name or the comment that the token is in.
  closing text;
  nesting int := 0;
  escapes bool;
  command text := '^' || replace(tg_tag, ' ', $re$\s+(\w+\s+)?$re$) || $re$\s+(if\s+(not\s+)?exists\s+)?(only\s+)?$re$;
BEGIN
  -- In a function or a DO block, the context has the text that ran.
  GET DIAGNOSTICS query = PG_CONTEXT;
  query := coalesce(substring(query FROM $re$SQL statement "(.*?)"\nPL/pgSQL function$re$), current_query());
  FOR token IN
    SELECT hit[1] FROM regexp_matches(left(query, 100000) || E'\n;', $re$[^-$/*'";\n\r\\]+|\$\w*\$|--|/\*|\*/|.$re$, 'g') hit
  LOOP
    IF closing = '*/' THEN
      nesting := nesting + (token = '/*')::int - (token = '*/')::int;
      closing := CASE WHEN nesting > 0 THEN closing END;
    ELSIF closing = '--' THEN
      IF token IN (E'\n', E'\r') THEN
        closing := NULL;
        statement := statement || token;
      END IF;
    ELSIF closing IS NOT NULL THEN
      statement := statement || token;
      IF escapes AND previous = E'\\' THEN
        token := '';
      ELSIF token = closing THEN
        closing := NULL;
      END IF;
    ELSIF token = '--' THEN
      closing := token;
    ELSIF token = '/*' THEN
      closing := '*/';
      nesting := 1;
      statement := statement || ' ';
    ELSIF token = ';' THEN
      statement := btrim(statement, E' \t\n\r');
      IF statement ~* command AND tg_tag ~ '^(ALTER|CREATE|DROP|COMMENT)'
        AND statement !~* $re$\mas[\s(]+(select|values|with|table|execute)\M$re$ THEN
        candidates := candidates || statement;
      END IF;
      statement := '';
    ELSE
      statement := statement || token;
      IF token IN ('''', '"') OR token LIKE '$%$' THEN
        closing := token;
        -- A doubled quote ends one part of a string and starts the next.
        IF previous <> token THEN
          escapes := token = '''' AND (previous ~* $re$\me\Z$re$ OR current_setting('standard_conforming_strings') = 'off');
        END IF;
      END IF;
    END IF;
    previous := token;
  END LOOP;
  statements := CASE WHEN cardinality(candidates) = 1 THEN candidates ELSE ARRAY(
    SELECT candidate FROM unnest(candidates) candidate WHERE EXISTS (
      SELECT FROM unnest(names) named WHERE candidate ~* (
        '(' || command || CASE WHEN tg_tag LIKE 'DROP%' THEN $re$|,\s*$re$ ELSE $re$|rename\s+to\s+$re$ END || $re$)(\S+\.)?"?$re$
        || regexp_replace(named, $re$\W$re$, $re$\\\&$re$, 'g') || $re$("|\M)$re$))) END;
END;
