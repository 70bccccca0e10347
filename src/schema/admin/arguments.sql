-- Checking the numbers, times and lists that an administrator gives.
--
-- The constraints of table "agent" have the last word on its limits.  We check first, because a violated constraint
-- is reported with the whole row and no next step, and a NULL or a time that overflows with less than that.

CREATE FUNCTION require_setting(value anyelement, argument text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF value IS NULL THEN
		PERFORM fail('null_value_not_allowed', format('%s cannot be NULL', argument),
			'Give it a value, or leave it out for the default.');
	END IF;
END
$$;

-- "allowed" completes the sentence "<argument> must be".  A NULL value passes, and a NULL bound is none.
CREATE FUNCTION require_within(value numeric, argument text, lowest numeric, highest numeric, allowed text)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF value < lowest OR value > highest THEN
		PERFORM fail('invalid_parameter_value', format('%s must be %s', argument, allowed),
			'Give it such a value, or leave it out.');
	END IF;
END
$$;

-- For a text that is stored, and shown to models.  The default is the limit of a tool's argument.  NULL passes.
CREATE FUNCTION require_short(value text, argument text, max_bytes integer DEFAULT 65536) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF octet_length(value) > max_bytes THEN
		PERFORM fail('program_limit_exceeded', format('%s is longer than %s bytes', argument, max_bytes),
			'Shorten it.');
	END IF;
END
$$;

-- A list that is NULL as a whole passes.
CREATE FUNCTION require_plain_list(list anyarray, argument text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF array_ndims(list) > 1 OR EXISTS (SELECT FROM unnest(list) entry WHERE entry IS NULL) THEN
		PERFORM fail('invalid_parameter_value', format('%s must be a list without NULLs or inner lists', argument),
			'Write it as ''{first,second}''.');
	END IF;
END
$$;

-- The limits of an agent that is about to be stored.  Only a daily budget may be NULL, for none.
CREATE FUNCTION check_limits(a agent) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	l record;
BEGIN
	FOR l IN
		SELECT * FROM (VALUES
			('calls_per_minute', a.calls_per_minute, 1, NULL, 'positive'),
			('drafts_per_hour', a.drafts_per_hour, 1, NULL, 'positive'),
			('default_rows', a.default_rows, 1, NULL, 'positive'),
			('max_rows', a.max_rows, 1, 1000000, '1 to 1000000'),
			('max_bytes', a.max_bytes, 1024, 256 * 1024 * 1024, '1 kB to 256 MB'),
			('max_value_chars', a.max_value_chars, 10, NULL, 'at least 10'),
			('memory_mb', a.memory_mb, 16, NULL, 'at least 16'),
			('temp_file_mb', a.temp_file_mb, 0, 2000000, '0 to 2000000')
		) limits(argument, value, lowest, highest, allowed)
	LOOP
		PERFORM require_setting(l.value, l.argument);
		PERFORM require_within(l.value, l.argument, l.lowest, l.highest, l.allowed);
	END LOOP;
	PERFORM require_setting(a.timeout_ms, 'timeout');
	PERFORM require_setting(a.require_signature, 'require_signature');
	PERFORM require_within(a.rows_per_day, 'rows_per_day', 1, NULL, 'positive');
	PERFORM require_within(a.bytes_per_day, 'bytes_per_day', 1, NULL, 'positive');
END
$$;

-- As numeric, which holds any interval, even an infinite one.
CREATE FUNCTION milliseconds(span interval) RETURNS numeric
LANGUAGE sql IMMUTABLE
RETURN round(extract(epoch FROM span) * 1000);

CREATE FUNCTION timeout_in_ms(timeout interval) RETURNS integer
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	ms		numeric := milliseconds(timeout);
	-- PostgreSQL counts a timeout's milliseconds in 32 bits, which last for a little under 25 days.
	longest	CONSTANT interval := '24 days'::interval;
BEGIN
	PERFORM require_within(ms, 'timeout', 1, NULL, 'at least 1 ms');
	PERFORM require_within(ms, 'timeout', NULL, milliseconds(longest), 'at most 24 days');
	RETURN ms;
END
$$;

CREATE FUNCTION time_budget_in_ms(time_per_day interval) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	PERFORM require_within(milliseconds(time_per_day), 'time_per_day', 1, NULL, 'at least 1 ms');
	IF NOT isfinite(time_per_day) THEN
		PERFORM fail('invalid_parameter_value', 'time_per_day must be finite',
			'For no budget, leave it out of create_agent(), or give alter_agent() clear => ''{time_per_day}''.');
	END IF;
	RETURN milliseconds(time_per_day);
END
$$;

-- The time at which an agent that is given this lifetime expires.
CREATE FUNCTION expiry(lifetime interval) RETURNS timestamptz
LANGUAGE plpgsql STRICT AS $$
BEGIN
	IF lifetime <= '0' THEN
		PERFORM fail('invalid_parameter_value', 'expires must be a time from now',
			'Give an interval such as ''7 days''.');
	ELSIF NOT isfinite(lifetime) THEN
		RAISE datetime_field_overflow;
	END IF;
	RETURN clock_timestamp() + lifetime;
EXCEPTION WHEN datetime_field_overflow THEN
	RAISE invalid_parameter_value USING MESSAGE = 'expires is too far in the future',
		HINT = 'For no expiry, give create_agent() expires => NULL, or alter_agent() clear => ''{expires}''.';
END
$$;
