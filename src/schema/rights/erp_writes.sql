-- The only functions that write to the ERP.
--
-- Each runs as ai_gateway_writer, and so does any trigger that it fires.  That
-- role has no right to the gateway's own tables.

-- The ERP's times are in the database's zone, whatever an administrator's client
-- has set.  This lasts until the nearest function with a SET clause returns.
CREATE FUNCTION use_database_zone() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_use_database_zone';

-- The first step of each.  A deferred trigger or foreign key would fire at
-- commit, as whoever is connected; so those of the table are made to fire at
-- once.  They are named, since ALL would fire the caller's own triggers as us.
CREATE FUNCTION begin_erp_write(table_name text) RETURNS regclass
LANGUAGE plpgsql AS $$
DECLARE
	target		regclass := format('%I.%I', erp_schema(), lower(table_name));
	deferrables	text;
BEGIN
	PERFORM add_erp_to_path();
	PERFORM use_database_zone();
	SELECT string_agg(format('%s.%I', connamespace::regnamespace, conname), ', ') INTO deferrables
	  FROM pg_constraint WHERE conrelid = target AND condeferrable;
	IF deferrables IS NOT NULL THEN
		EXECUTE format('SET CONSTRAINTS %s IMMEDIATE', deferrables);
	END IF;
	RETURN target;
END
$$;

-- The next id for a table, taken as the ERP takes it.  Its own SQL function
-- nextid() reads before it locks, and can give two callers the same id.
CREATE FUNCTION next_id(table_name text) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	id integer;
BEGIN
	PERFORM begin_erp_write('AD_Sequence');
	IF uses_native_sequences() THEN
		id := nextval(to_regclass(format('%I.%I', erp_schema(), lower(table_name) || '_sq')));
	ELSE
		UPDATE ad_sequence SET currentnext = currentnext + incrementno
		 WHERE name = table_name AND isactive = 'Y' AND istableid = 'Y' AND isautosequence = 'Y'
		RETURNING currentnext - incrementno INTO id;
	END IF;

	IF id IS NULL THEN
		PERFORM fail('object_not_in_prerequisite_state', format('the ERP has no sequence for table "%s"', table_name),
			'Run the ERP''s Sequence Check process.');
	END IF;
	RETURN id;
END
$$;

-- Insert a row, adding the standard columns.  Going through JSON lets each
-- value take its column's type (a _UU is uuid or varchar), and drops those that
-- this release of the ERP lacks; the other columns keep their defaults.
CREATE FUNCTION insert_erp_row(table_name text, tenant integer, author integer, fields jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	target	regclass := begin_erp_write(table_name);
	columns	text;
BEGIN
	fields := jsonb_build_object(
		'ad_client_id', tenant, 'ad_org_id', 0, 'isactive', 'Y',
		'created', localtimestamp, 'createdby', author, 'updated', localtimestamp, 'updatedby', author,
		lower(table_name) || '_uu', gen_random_uuid()) || fields;

	SELECT string_agg(quote_ident(attname), ', ') INTO columns
	  FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND fields ? attname;
	EXECUTE format('INSERT INTO %1$s (%2$s) SELECT %2$s FROM jsonb_populate_record(NULL::%1$s, $1)', target, columns)
	  USING fields;
END
$$;

-- Of the roles that a user has been given, make these active and the others not.
CREATE FUNCTION keep_only_erp_roles(user_id integer, role_ids integer[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM begin_erp_write('AD_User_Roles');
	UPDATE ad_user_roles
	   SET isactive = CASE WHEN ad_role_id = ANY (role_ids) THEN 'Y' ELSE 'N' END, updated = localtimestamp
	 WHERE ad_user_id = user_id;
END
$$;

CREATE FUNCTION deactivate_erp_user(user_id integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM begin_erp_write('AD_User');
	UPDATE ad_user SET isactive = 'N', updated = localtimestamp WHERE ad_user_id = user_id;
END
$$;

CREATE FUNCTION end_erp_session(session_id integer, ended timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM begin_erp_write('AD_Session');
	UPDATE ad_session SET processed = 'Y', updated = ended WHERE ad_session_id = session_id;
END
$$;

ALTER FUNCTION next_id OWNER TO ai_gateway_writer;
ALTER FUNCTION insert_erp_row OWNER TO ai_gateway_writer;
ALTER FUNCTION keep_only_erp_roles OWNER TO ai_gateway_writer;
ALTER FUNCTION deactivate_erp_user OWNER TO ai_gateway_writer;
ALTER FUNCTION end_erp_session OWNER TO ai_gateway_writer;
