-- The only functions that read more of the ERP than their callers may, outside the query path.
--
-- Each runs as ai_gateway_reader, and takes no argument that could turn it to
-- another row: what it tells is about the caller, or about one draft.

-- The names of the call's user, person, tenant and roles, and of the orgs that it sees, each with its id.
CREATE FUNCTION caller_names(OUT own_user json, OUT person json, OUT tenant json, OUT roles json, OUT orgs json)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	call		tool_call := this_call();
	role_ids	integer[] := (SELECT a.role_ids FROM ai_gateway.agent a WHERE a.agent_id = call.agent_id);
	visible		numeric[] := visible_orgs();
BEGIN
	PERFORM add_erp_to_path();
	SELECT json_build_object('id', ad_user_id, 'name', name) INTO own_user
	  FROM ad_user WHERE ad_user_id = call.ad_user_id;
	SELECT json_build_object('id', ad_user_id, 'name', name) INTO person
	  FROM ad_user WHERE ad_user_id = call.person_id;
	SELECT json_build_object('id', ad_client_id, 'name', name) INTO tenant
	  FROM ad_client WHERE ad_client_id = call.ad_client_id;
	SELECT json_agg(json_build_object('id', ad_role_id, 'name', name) ORDER BY ad_role_id) INTO roles
	  FROM ad_role WHERE ad_role_id = ANY (role_ids);
	SELECT json_agg(json_build_object('id', ad_org_id, 'name', name) ORDER BY ad_org_id) INTO orgs
	  FROM ad_org WHERE ad_client_id = call.ad_client_id AND (visible IS NULL OR ad_org_id = ANY (visible));
END
$$;

CREATE FUNCTION can_write_some_org() RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM add_erp_to_path();
	RETURN EXISTS (SELECT FROM ad_org WHERE is_own_or_system(ad_client_id) AND can_write_org(ad_org_id::integer));
END
$$;

-- How many of the calling agent's sessions are open both here and in the ERP, which can end them too.
CREATE FUNCTION count_open_sessions() RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	call tool_call := this_call();
BEGIN
	PERFORM add_erp_to_path();
	RETURN count(*)
	  FROM ai_gateway.session s LEFT JOIN ad_session twin USING (ad_session_id)
	 WHERE s.agent_id = call.agent_id AND NOT s.ended_in_erp AND s.closed IS NULL AND s.expires > clock_timestamp()
	   AND (s.ad_session_id IS NULL OR (twin.processed = 'N' AND twin.isactive = 'Y'));
END
$$;

-- AD_System holds passwords too.
CREATE FUNCTION erp_release() RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM add_erp_to_path();
	RETURN (SELECT btrim(releaseno) FROM ad_system LIMIT 1);
END
$$;

-- Do ids come from PostgreSQL's sequences, and not from AD_Sequence?  AD_SysConfig holds secrets too.
CREATE FUNCTION uses_native_sequences() RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM add_erp_to_path();
	RETURN EXISTS (SELECT FROM ad_sysconfig
					WHERE name = 'SYSTEM_NATIVE_SEQUENCE' AND upper(value) IN ('Y', 'TRUE')
					  AND ad_client_id = 0 AND ad_org_id = 0 AND isactive = 'Y');
END
$$;

-- The address of the ERP's web client for the caller's tenant.  As shipped it is USE_HARDCODED, which is none.
CREATE FUNCTION application_url() RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
BEGIN
	PERFORM add_erp_to_path();
	RETURN (SELECT CASE WHEN is_web_address(btrim(value)) THEN btrim(value) END FROM ad_sysconfig
			 WHERE name = 'APPLICATION_URL' AND is_own_or_system(ad_client_id) AND ad_org_id = 0 AND isactive = 'Y'
			 ORDER BY ad_client_id DESC LIMIT 1);
END
$$;

-- What the import has said of the rows of one of the calling agent's drafts.
CREATE FUNCTION import_verdict(id integer, OUT staged bigint, OUT imported bigint, OUT record_id numeric,
							   OUT errors text[])
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	d				ai_gateway.draft;
	import_table	text;
BEGIN
	PERFORM add_erp_to_path();
	SELECT * INTO STRICT d FROM ai_gateway.draft WHERE draft_id = id AND agent_id = (this_call()).agent_id;
	import_table := (find_kind(d.kind)).import_table;
	EXECUTE format($sql$
		SELECT count(*), count(*) FILTER (WHERE i_isimported = 'Y'), min(%I) FILTER (WHERE i_isimported = 'Y'),
			   array_agg(DISTINCT btrim(i_errormsg, ', '))
				   FILTER (WHERE i_isimported <> 'Y' AND btrim(i_errormsg) <> '')
		  FROM %I WHERE %I = ANY ($1::numeric[])
	$sql$, lower(d.kind || '_ID'), lower(import_table), lower(import_table || '_ID'))
	   INTO staged, imported, record_id, errors USING d.import_ids;
END
$$;

-- For approval: a value of the draft by which the import would find, and update,
-- a record or a waiting row.  NULL if there is none.
CREATE FUNCTION taken_value(id integer) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, ai_gateway_internal, pg_temp AS $$
DECLARE
	d		ai_gateway.draft := (SELECT stored FROM ai_gateway.draft stored WHERE draft_id = id);
	f		ai_gateway.draft_field;
	taken	boolean;
BEGIN
	PERFORM add_erp_to_path();
	FOR f IN
		SELECT * FROM ai_gateway.draft_field WHERE kind = d.kind AND is_unique AND d.document ? name ORDER BY position
	LOOP
		EXECUTE format($sql$
			SELECT EXISTS (SELECT FROM %I WHERE ad_client_id = $1 AND %I = $2)
				OR EXISTS (SELECT FROM %I WHERE ad_client_id = $1 AND %I = $2 AND i_isimported IS DISTINCT FROM 'Y')
		$sql$, lower(split_part(f.lands_in, '.', 1)), lower(split_part(f.lands_in, '.', 2)),
			   lower((find_kind(d.kind)).import_table), lower(f.name))
		   INTO taken USING d.ad_client_id, d.document ->> f.name;
		IF taken THEN
			RETURN format('its %s is that of an existing or a waiting record, which the import would update', f.name);
		END IF;
	END LOOP;
	RETURN NULL;
END
$$;

ALTER FUNCTION caller_names OWNER TO ai_gateway_reader;
ALTER FUNCTION can_write_some_org OWNER TO ai_gateway_reader;
ALTER FUNCTION count_open_sessions OWNER TO ai_gateway_reader;
ALTER FUNCTION erp_release OWNER TO ai_gateway_reader;
ALTER FUNCTION uses_native_sequences OWNER TO ai_gateway_reader;
ALTER FUNCTION application_url OWNER TO ai_gateway_reader;
ALTER FUNCTION import_verdict OWNER TO ai_gateway_reader;
ALTER FUNCTION taken_value OWNER TO ai_gateway_reader;
