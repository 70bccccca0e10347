-- checkup(): what is risky about this installation.
--
-- A "finding" is a severity, a subject, what is wrong with it, and the remedy.  Each function below looks at one thing
-- and returns its findings, and checkup() sorts them all.  Nothing is mended.

-- A stock login's password is its name, except for SuperUser's.  We try that on every password that is stored in the
-- clear, but of the hashed ones only on the stock logins', since a hash takes a while.
CREATE FUNCTION password_findings() RETURNS SETOF finding
LANGUAGE sql STABLE AS $$
	WITH candidate AS (
		SELECT u.name, u.password, u.salt,
			   to_jsonb(u) ->> 'passwordhashalgorithm' AS algorithm,	-- a column that older releases lack
			   CASE u.name WHEN 'SuperUser' THEN 'System' ELSE u.name END AS guess
		  FROM ad_user u
		 WHERE u.isactive = 'Y' AND u.password IS NOT NULL
		   AND (u.salt IS NULL OR u.name IN ('System', 'SuperUser', 'GardenAdmin', 'GardenUser', 'WebService'))),
	tried AS MATERIALIZED (
		SELECT name, password = guess OR matches_stored_password(guess, password, salt, algorithm, salt IS NOT NULL)
			   AS is_default
		  FROM candidate)
	SELECT CASE WHEN is_default THEN 'high' ELSE 'low' END, 'ERP user ' || name,
		   CASE WHEN is_default THEN 'its password is the stock one, or its name'
				ELSE 'it is a stock login, and its password is hashed in a way that cannot be checked here' END,
		   'Change the password in the ERP, or deactivate the user.'
	  FROM tried WHERE is_default IS NOT FALSE
$$;

-- The first few names of a list, and how many more there are.
CREATE FUNCTION some_of(names text[], shown integer DEFAULT 5) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN array_to_string(names[:shown], ', ')
	   || CASE WHEN cardinality(names) > shown THEN ' and ' || (cardinality(names) - shown)::text || ' more'
			   ELSE '' END;

-- The columns that a list grants, though a customization withdraws them from the role's windows.
CREATE FUNCTION granted_though_hidden(list text[], behind role_table[]) RETURNS text[]
LANGUAGE sql STABLE AS $$
	WITH granted AS (
		SELECT entry_table(entry) AS table_name, string_to_array(substring(entry FROM ':(.*)'), ',') AS columns
		  FROM unnest(list) entry)
	SELECT ARRAY(
		SELECT table_name || '.' || hidden
		  FROM unnest(behind) JOIN granted USING (table_name), unnest(hidden_columns) hidden
		 WHERE hidden_columns <> '{}' AND (columns IS NULL OR hidden = ANY (columns))
		 ORDER BY 1)
$$;

-- How one of an agent's stored lists differs from what is "behind" the windows today.
CREATE FUNCTION list_findings(a agent, list text[], behind role_table[]) RETURNS SETOF finding
LANGUAGE plpgsql AS $$
DECLARE
	granted		text[] := ARRAY(SELECT entry_table(t) FROM unnest(list) t);
	extra		text[] := ARRAY(SELECT unnest(granted) EXCEPT SELECT table_name FROM unnest(behind) ORDER BY 1);
	held_back	text[] := ARRAY(
		SELECT table_name FROM unnest(behind) WHERE reason IS NULL INTERSECT SELECT unnest(granted) ORDER BY 1);
	hidden		text[] := granted_though_hidden(list, behind);
	lacking		text[] := ARRAY(
		SELECT table_name FROM unnest(behind) WHERE reason IS NOT NULL
		EXCEPT SELECT unnest(granted || a.removed_tables) ORDER BY 1);
	redraw		text := format('Draw the list again: alter_agent(%L, clear => ''{tables}'').', a.name);
	narrow		text := CASE WHEN a.tables_from_role AND a.added_tables IS NULL THEN redraw
							 ELSE 'Take them off its list, unless that is meant.' END;
BEGIN
	RETURN QUERY
		SELECT 'medium', 'agent ' || a.name,
			   'it is granted tables that are not behind its role''s windows: ' || some_of(extra), narrow
		 WHERE extra <> '{}' AND '*' <> ALL (granted)
		UNION ALL
		SELECT 'medium', 'agent ' || a.name,
			   'it is granted all of tables that its role''s windows hide, or filter by user or role: '
			   || some_of(held_back), narrow
		 WHERE held_back <> '{}'
		UNION ALL
		SELECT 'medium', 'agent ' || a.name,
			   'it is granted columns that its role''s windows hide: ' || some_of(hidden), narrow
		 WHERE hidden <> '{}'
		UNION ALL
		SELECT 'low', 'agent ' || a.name, 'its role''s windows have gained tables: ' || some_of(lacking), redraw
		 WHERE lacking <> '{}' AND a.tables_from_role;
END
$$;

CREATE TYPE drawn_list AS (tables role_table[]);

-- The same for every agent.  Drawing a list takes a while, so it is done once for a role and all users who are alike.
CREATE FUNCTION drift_findings() RETURNS SETOF finding
LANGUAGE plpgsql AS $$
DECLARE
	logic		text[] := login_logic();
	drawn_for	text[] := '{}'::text[];
	drawn		drawn_list[];	-- in the order of drawn_for
	a			ai_gateway.agent;
	role_id		integer;
	likeness	text;
	behind		role_table[];
	of_each		role_table[];
BEGIN
	FOR a IN SELECT * FROM ai_gateway.agent WHERE revoked IS NULL LOOP
		BEGIN
			of_each := '{}'::role_table[];
			FOREACH role_id IN ARRAY a.role_ids LOOP
				PERFORM look_as(erp_schema(), a.ad_user_id, role_id, '{*}', NULL);
				likeness := concat_ws(' ', role_id, user_likeness(logic));
				IF likeness <> ALL (drawn_for) THEN
					drawn := drawn || ROW(ARRAY(SELECT tables_behind()))::drawn_list;
					drawn_for := drawn_for || likeness;
				END IF;
				behind := drawn[array_position(drawn_for, likeness)].tables;
				of_each := of_each || behind;
				RETURN QUERY SELECT f.severity, f.subject, format('under role %s, %s', role_id, f.finding), f.remedy
							   FROM list_findings(a, tables_of(a, role_id), behind) f
							  WHERE a.tables_by_role IS NOT NULL;
			END LOOP;
			CONTINUE WHEN a.tables_by_role IS NOT NULL;
			IF cardinality(a.role_ids) > 1 THEN
				behind := ARRAY(SELECT merged_tables(of_each));
			END IF;
			RETURN QUERY SELECT * FROM list_findings(a, a.tables, behind);
		EXCEPTION WHEN insufficient_privilege THEN
			RETURN QUERY SELECT 'medium', 'agent ' || a.name, 'its calls are refused: ' || SQLERRM,
								'Restore that in the ERP, or revoke the agent.';
		END;
	END LOOP;
END
$$;

-- Who holds any privilege on which of the ERP's tables and views.  Grantee 0 is PUBLIC.
CREATE FUNCTION erp_grantees() RETURNS TABLE (grantee oid, tables text[])
LANGUAGE sql AS $$
	WITH erp AS (
		SELECT c.oid, c.relname::text, coalesce(c.relacl, acldefault('r', c.relowner)) AS acl
		  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		 WHERE n.nspname = (SELECT erp_schema()) AND c.relkind IN ('r', 'p', 'v', 'm')),
	held AS (
		SELECT grantee, relname FROM erp, aclexplode(acl)
		UNION
		SELECT grantee, relname FROM erp JOIN pg_attribute ON attrelid = erp.oid, aclexplode(attacl)
		 WHERE attacl IS NOT NULL AND NOT attisdropped
		UNION
		-- MAINTAIN, from PostgreSQL 17 on, can lock a table.
		SELECT r.oid, relname FROM erp, pg_roles r
		 WHERE rolname IN ('pg_read_all_data', 'pg_write_all_data', 'pg_maintain'))
	SELECT grantee, array_agg(relname) FROM held GROUP BY grantee
$$;

-- The agents and the portals, which have logins; an admitted role has none.
CREATE FUNCTION login_holders() RETURNS TABLE (subject text, a agent)
LANGUAGE sql STABLE AS $$
	SELECT 'agent ' || a.name, a FROM ai_gateway.agent a WHERE NOT a.admitted
	UNION ALL
	SELECT 'portal ' || name, portal_login(name) FROM ai_gateway.portal
$$;

-- The logins that need no gateway to reach the ERP.  That matters for a revoked agent too.
CREATE FUNCTION bypass_findings() RETURNS SETOF finding
LANGUAGE sql AS $$
	WITH holder AS MATERIALIZED (SELECT * FROM erp_grantees()),
	held AS MATERIALIZED (
		SELECT subject, tables
		  FROM login_holders(), login_names(a) login_name JOIN pg_roles login ON rolname = login_name, holder
		 WHERE CASE grantee WHEN 0 THEN true ELSE pg_has_role(login.oid, grantee, 'USAGE') END)
	SELECT 'high', subject,
		   'its login can go around the gateway, to '
		   || some_of(array_agg(DISTINCT relname COLLATE "C" ORDER BY relname COLLATE "C")),
		   'Revoke those privileges from the login, from its roles and from PUBLIC.'
	  FROM held, unnest(tables) relname GROUP BY subject
$$;

-- What else is wrong with an agent's login.
CREATE FUNCTION login_findings(subject text, a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	WITH login AS (SELECT * FROM pg_roles WHERE rolname IN (SELECT login_names(a)))
	SELECT 'high', subject, 'its login has role attributes, or is a member of another role',
		   'Take them away with ALTER ROLE and REVOKE.'
	  FROM login
	 WHERE rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication
		OR EXISTS (SELECT FROM pg_auth_members WHERE member = login.oid)
	UNION ALL
	SELECT 'medium', subject, 'its login is missing',
		   format('Make it again with rotate_password(%L).', a.name)
	 WHERE NOT EXISTS (SELECT FROM login WHERE rolname = current_login(a))
	UNION ALL
	SELECT 'medium', subject,
		   format('it is revoked, or its password has ended, but login "%s" can connect', rolname),
		   'Use revoke_agent(), or as a superuser ALTER ROLE ... NOLOGIN.'
	  FROM login
	 WHERE (a.revoked IS NOT NULL OR login_ends(a, rolname) <= clock_timestamp()) AND NOT is_borrowed(rolname)
	   AND rolcanlogin AND coalesce(rolvaliduntil, 'infinity') > clock_timestamp()
$$;

CREATE FUNCTION agent_findings(a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'agent ' || a.name, 'it is granted *, all that its role may read, whatever its windows',
		   format('Name its tables, or use alter_agent(%L, clear => ''{tables}'').', a.name)
	 WHERE '*' = ANY (a.tables)
	UNION ALL
	SELECT 'medium', 'agent ' || a.name, 'its roles share one drawn list, so each reads the tables of the others',
		   format('Draw a list for each: alter_agent(%L, clear => ''{tables}'').', a.name)
	 WHERE a.tables_from_role AND cardinality(a.role_ids) > 1 AND a.tables_by_role IS NULL
	UNION ALL
	SELECT 'medium', 'agent ' || a.name, 'it never expires',
		   format('Use alter_agent(%L, expires => ''30 days'').', a.name)
	 WHERE a.expires IS NULL AND NOT a.admitted
	UNION ALL
	SELECT CASE WHEN a.expires <= clock_timestamp() THEN 'medium' ELSE 'low' END, 'agent ' || a.name,
		   format(CASE WHEN a.expires <= clock_timestamp() THEN 'it expired at %s' ELSE 'it expires soon, at %s' END,
				  date_trunc('second', a.expires)),
		   format('Renew it with alter_agent(%L, expires => ''30 days''), or drop it.', a.name)
	 WHERE a.expires < clock_timestamp() + interval '3 days'
	UNION ALL
	SELECT 'medium', 'agent ' || a.name, finding, remedy FROM identity_risks(a)
$$;

-- The lines of pg_hba.conf that ask for no password.
CREATE FUNCTION trusting_hba_lines() RETURNS integer[]
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_trusting_hba_lines';

-- The journal's directory, and why it cannot be written; NULL if it can.
CREATE FUNCTION journal_fault() RETURNS text
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_journal_fault';

CREATE FUNCTION journal_findings(stalled_after interval) RETURNS SETOF finding
LANGUAGE plpgsql AS $$
DECLARE
	fault		text := journal_fault();
	first_step	text := CASE WHEN pg_is_in_recovery() THEN 'Check replication and ai_gateway.primary_conninfo.'
							 ELSE 'End any agent''s open transaction.' END;
BEGIN
	-- journal_status() would fail on a directory that cannot even be read.
	IF fault IS NOT NULL THEN
		RETURN QUERY
			SELECT 'high', 'journal', 'it cannot be written, so calls are refused: ' || fault,
				   'Make room on the disk, or let the server write to the directory. Then try a call.';
	ELSE
		RETURN QUERY
			SELECT 'high', 'journal', format('it is stalled: a file has waited since %s', date_trunc('second', oldest)),
				   first_step || ' Otherwise see the server log, and leave a slot free in max_worker_processes.'
			  FROM journal_status() WHERE clock_timestamp() - oldest > stalled_after;
	END IF;
END
$$;

CREATE FUNCTION server_findings() RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'high', 'pg_hba.conf', format('line %s lets logins in without a password', line_number), 'Use scram-sha-256.'
	  FROM unnest(trusting_hba_lines()) line_number
	UNION ALL
	SELECT 'medium', 'fsync', 'it is off, so a power cut can lose audit rows', 'Turn it on.'
	 WHERE current_setting('fsync') = 'off'
$$;

CREATE FUNCTION auditor_findings() RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'auditor ' || auditor, 'it is confined, and its role is missing',
		   format('Create the role. If it was renamed, confine it under its new name; '
				  'if dropped, use confine_auditor(%L, NULL).', auditor)
	  FROM ai_gateway.auditor_confinement WHERE to_regrole(quote_ident(auditor)) IS NULL
$$;

CREATE FUNCTION checkup(stalled_after interval DEFAULT '1 minute') RETURNS SETOF finding
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM enter_erp();
	PERFORM require_setting(stalled_after, 'stalled_after');
	PERFORM require_within(milliseconds(stalled_after), 'stalled_after', 0, NULL, '0 or more');
	RETURN QUERY
		WITH found AS (
			SELECT * FROM journal_findings(stalled_after)
			UNION ALL
			SELECT * FROM server_findings()
			UNION ALL
			SELECT * FROM password_findings()
			UNION ALL
			SELECT * FROM auditor_findings()
			UNION ALL
			SELECT * FROM personal_data_findings()
			UNION ALL
			SELECT f.* FROM login_holders() holder, login_findings(holder.subject, holder.a) f
			UNION ALL
			SELECT * FROM bypass_findings()
			UNION ALL
			SELECT * FROM drift_findings()
			UNION ALL
			SELECT f.* FROM ai_gateway.agent a, agent_findings(a) f WHERE a.revoked IS NULL)
		SELECT * FROM found f ORDER BY array_position('{high,medium,low}', f.severity), f.subject, f.finding;
END
$$;
CALL declare_act('checkup');
