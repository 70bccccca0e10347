-- How often a password may be tried.
--
-- A try is charged before the password is looked at, and refunded if it signs someone in.  limits/allowance.c keeps
-- the counts, so they hold across connections and whatever becomes of the transaction.

CREATE FUNCTION use_allowance(key text, allowance integer, at timestamptz DEFAULT clock_timestamp()) RETURNS integer
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_use_allowance';

CREATE FUNCTION refund_allowance(key text, allowance integer) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_refund_allowance';

CREATE FUNCTION reset_allowances() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_reset_allowances';

-- What counts as one address: an IPv6 host has a whole /64 to choose from.  All that is no address counts as one.
CREATE FUNCTION guesser_at(address text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	ip inet;
BEGIN
	ip := regexp_replace(split_part(btrim(address), '%', 1), '^::ffff:(?=.*\.)', '', 'i')::inet;
	RETURN coalesce(CASE family(ip) WHEN 4 THEN host(ip) ELSE network(set_masklen(ip, 64))::text END, 'unknown');
EXCEPTION WHEN invalid_text_representation THEN
	RETURN 'unknown';
END
$$;

-- The allowances that a try draws on, for a quarter of an hour.
--
-- One address cannot use up a name's.  Several can, so that one does not apply at an address from which the person has
-- signed in: guessers elsewhere cannot keep them out.
CREATE FUNCTION guess_allowances(login text, guesser text, is_familiar boolean) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_strip_nulls(jsonb_build_object(
	format('guess from %s at %s', guesser, lower(login)), 5,
	format('guess from %s', guesser), 60,
	format('guess at %s', lower(login)), CASE WHEN NOT is_familiar THEN 20 END));

CREATE FUNCTION refund_guess(allowances jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM refund_allowance(key, value::integer) FROM jsonb_each(allowances);
END
$$;

-- Draws on all the allowances and gives 0, or on none and gives the seconds to wait.
CREATE FUNCTION charge_guess(allowances jsonb) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	wait	integer;
	charged	jsonb;
BEGIN
	WITH used AS MATERIALIZED (
		SELECT key, value, use_allowance(key, value::integer) AS seconds FROM jsonb_each(allowances))
	SELECT max(seconds), jsonb_object_agg(key, value) FILTER (WHERE seconds = 0) INTO wait, charged FROM used;
	IF wait > 0 THEN
		PERFORM refund_guess(charged);
	END IF;
	RETURN wait;
END
$$;

-- Failures of one "class" get 200 rows in a quarter of an hour, so that they cannot crowd out those of another.  The
-- rest, and those of no class, are only counted.
CREATE FUNCTION record_failed_sign_in(class text, refusal text, user_id integer, details jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	IF use_allowance('audit of ' || class, 200) = 0 THEN
		PERFORM write_audit('sign_in_failed', jsonb_strip_nulls(jsonb_build_object('ad_user_id', user_id) || details),
			tenant => (SELECT ad_client_id::integer FROM ad_user WHERE ad_user_id = user_id), refusal => refusal);
	ELSE
		PERFORM tally_act('sign_in_failed', '{"cause": "flood"}', 'too many sign-ins have failed to list each');
	END IF;
END
$$;

CREATE FUNCTION forget_failed_sign_ins() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM write_audit('forget_failed_sign_ins', '{}');
	PERFORM reset_allowances();
END
$$;
CALL declare_act('forget_failed_sign_ins');
