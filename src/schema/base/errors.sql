-- Raising errors from SQL.

CREATE FUNCTION fail(code text, message text, hint text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	RAISE EXCEPTION USING ERRCODE = code, MESSAGE = message, HINT = hint;
END
$$;

CREATE FUNCTION require_given(value anyelement, argument text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF value IS NULL THEN
		PERFORM fail('null_value_not_allowed', format('argument "%s" is missing', argument), 'Give it a value.');
	END IF;
END
$$;
