/*
 * iDempiere's access rules, stated once more in plain SQL.  Nothing here may
 * come from the extension or call it.
 */
CREATE SCHEMA oracle;

/* One row: who asks. "tables" and "orgs" are the agent's, and NULL narrows nothing. */
CREATE TABLE oracle.caller (client numeric, role numeric, usr numeric, tables text[], orgs numeric[],
							personal_data text DEFAULT 'shown', secret text);

/*
 * MRole keeps record rules in two lists, one for the record itself and one for its dependents.  "direct" and
 * "dependent" say which lists a rule is in.  Rules of other kinds are direct.
 */
CREATE TYPE oracle.rule AS (
	kind text, table_id numeric, id numeric, type text, exclude boolean, read_only boolean,
	dependent boolean, direct boolean);

/* The caller's rules once all its roles are merged; oracle.build() fills it. */
CREATE TABLE oracle.merged OF oracle.rule;

CREATE VIEW oracle.relation AS
SELECT lower(TableName) AS name, AD_Table_ID AS id, IsView = 'Y' AS is_view, 'adempiere.' || lower(TableName) AS source
  FROM AD_Table;

CREATE TABLE oracle.attribute AS
SELECT r.name AS relation, a.attname::text AS name, a.attnum, format_type(a.atttypid, -1) AS type,
	   t.typcategory = 'S' AS is_text, c.AD_Column_ID AS id,
	   EXISTS (SELECT FROM pg_index WHERE indrelid = a.attrelid AND indisprimary AND a.attnum = ANY (indkey)) AS in_key
  FROM oracle.relation r
  JOIN pg_attribute a ON a.attrelid = r.source::regclass AND a.attnum > 0 AND NOT a.attisdropped
  JOIN pg_type t ON t.oid = a.atttypid
  JOIN AD_Column c ON c.AD_Table_ID = r.id AND lower(c.ColumnName) = a.attname;
CREATE UNIQUE INDEX ON oracle.attribute (relation, name);

/* What each view reads, directly or through other views. */
CREATE TABLE oracle.reads AS
WITH RECURSIVE direct AS (
	SELECT view_name::text AS viewname, table_name::text AS base
	  FROM information_schema.view_table_usage WHERE view_schema = 'adempiere'
), closure AS (
	SELECT * FROM direct UNION SELECT c.viewname, d.base FROM closure c JOIN direct d ON d.viewname = c.base
)
SELECT * FROM closure;

CREATE FUNCTION oracle.has(p_relation text, p_column text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN EXISTS (SELECT FROM oracle.attribute WHERE relation = p_relation AND name = p_column);
END $$;

CREATE FUNCTION oracle.setting(p_name text) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT Value FROM AD_SysConfig, oracle.caller
	 WHERE Name = p_name AND IsActive = 'Y' AND AD_Client_ID IN (0, client) AND AD_Org_ID = 0
	 ORDER BY AD_Client_ID DESC LIMIT 1
$$;

/* Roles. */

CREATE FUNCTION oracle.own_orgs(p_role numeric) RETURNS SETOF numeric
LANGUAGE sql STABLE AS $$
	WITH RECURSIVE r AS (
		SELECT * FROM AD_Role WHERE AD_Role_ID = p_role
	), org (id) AS (
		SELECT a.AD_Org_ID::numeric FROM AD_Role_OrgAccess a, r
		 WHERE r.IsUseUserOrgAccess = 'N' AND a.AD_Role_ID = p_role AND a.IsActive = 'Y'
		   AND a.AD_Client_ID = r.AD_Client_ID
		 UNION
		SELECT a.AD_Org_ID FROM AD_User_OrgAccess a, r, oracle.caller
		 WHERE r.IsUseUserOrgAccess = 'Y' AND a.AD_User_ID = usr AND a.IsActive = 'Y' AND a.AD_Client_ID = r.AD_Client_ID
		 UNION
		SELECT n.Node_ID
		  FROM org
		  JOIN AD_Org parent ON parent.AD_Org_ID = org.id AND parent.IsSummary = 'Y'
		  JOIN AD_TreeNode n ON n.Parent_ID = org.id AND n.IsActive = 'Y'
		  JOIN r ON r.AD_Tree_Org_ID = n.AD_Tree_ID
		  JOIN AD_Org child ON child.AD_Org_ID = n.Node_ID AND child.IsActive = 'Y'
	)
	SELECT id FROM org
$$;

/* An inactive grant of a process or info window revokes an inherited one, so it counts as an exclusion. */
CREATE FUNCTION oracle.own_rules(p_role numeric) RETURNS SETOF oracle.rule
LANGUAGE sql STABLE AS $$
	SELECT 'org', 0, id, '', false, false, false, true FROM oracle.own_orgs(p_role) id
	 UNION ALL
	SELECT 'table', AD_Table_ID, 0, AccessTypeRule, IsExclude = 'Y', IsReadOnly = 'Y', false, true
	  FROM AD_Table_Access WHERE AD_Role_ID = p_role AND IsActive = 'Y'
	 UNION ALL
	SELECT 'column', AD_Table_ID, AD_Column_ID, '', IsExclude = 'Y', IsReadOnly = 'Y', false, true
	  FROM AD_Column_Access WHERE AD_Role_ID = p_role AND IsActive = 'Y'
	 UNION ALL
	SELECT 'record', AD_Table_ID, Record_ID, '', IsExclude = 'Y', IsReadOnly = 'Y', IsDependentEntities = 'Y', true
	  FROM AD_Record_Access WHERE AD_Role_ID = p_role AND IsActive = 'Y'
	 UNION ALL
	SELECT 'process', 0, AD_Process_ID, '', IsActive = 'N', false, false, true
	  FROM AD_Process_Access WHERE AD_Role_ID = p_role
	 UNION ALL
	SELECT 'info', 0, AD_InfoWindow_ID, '', IsActive = 'N', false, false, true
	  FROM AD_InfoWindow_Access WHERE AD_Role_ID = p_role
$$;

/*
 * In each list the earlier rule for a key wins, though with p_loosen it keeps only the flags that its rivals share.
 * So a column's read-only exclusion can become a full one.  MRole clears IsDependentEntities likewise, but reads it
 * only as it first fills the lists.
 */
CREATE FUNCTION oracle.merge(p_earlier oracle.rule[], p_later oracle.rule[], p_loosen boolean) RETURNS oracle.rule[]
LANGUAGE sql IMMUTABLE AS $$
	SELECT ARRAY(
		SELECT (e.kind, e.table_id, e.id, e.type, e.exclude AND coalesce(every(l.exclude), true),
				e.read_only AND (e.kind = 'table' OR coalesce(every(l.read_only), true)),
				e.dependent, e.direct)::oracle.rule
		  FROM unnest(p_earlier) e
		  LEFT JOIN unnest(p_later) l ON p_loosen AND (l.kind, l.table_id, l.id) = (e.kind, e.table_id, e.id)
									 AND (l.direct AND e.direct OR l.dependent AND e.dependent)
		 GROUP BY e.kind, e.table_id, e.id, e.type, e.exclude, e.read_only, e.dependent, e.direct
		 UNION ALL
		SELECT (kind, table_id, id, type, exclude, read_only, dependent, direct)::oracle.rule
		  FROM (SELECT kind, table_id, id, type, exclude, read_only,
					   dependent AND (kind, table_id, id) NOT IN (
						   SELECT e.kind, e.table_id, e.id FROM unnest(p_earlier) e WHERE e.dependent) AS dependent,
					   direct AND (kind, table_id, id) NOT IN (
						   SELECT e.kind, e.table_id, e.id FROM unnest(p_earlier) e WHERE e.direct) AS direct
				  FROM unnest(p_later)) l
		 WHERE dependent OR direct)
$$;

/* The roles that p_role includes directly, in order. At login, those of the users covered for follow. */
CREATE FUNCTION oracle.lenders(p_role numeric, p_login boolean) RETURNS TABLE (id numeric, seqno numeric)
LANGUAGE sql STABLE AS $$
	SELECT i.Included_Role_ID AS id, i.SeqNo
	  FROM AD_Role_Included i JOIN AD_Role r ON r.AD_Role_ID = i.Included_Role_ID
	 WHERE i.AD_Role_ID = p_role AND i.IsActive = 'Y' AND r.IsActive = 'Y'
	 UNION
	SELECT r.AD_Role_ID, NULL
	  FROM oracle.caller, AD_User_Substitute s
	  JOIN AD_User_Roles h USING (AD_User_ID)
	  JOIN AD_Role r USING (AD_Role_ID)
	 WHERE p_login AND s.Substitute_ID = usr AND r.AD_Client_ID = client AND r.AD_Role_ID <> p_role
	   AND (s.IsActive, h.IsActive, r.IsActive) = ('Y', 'Y', 'Y')
	   AND now() BETWEEN coalesce(s.ValidFrom, '-infinity') AND coalesce(s.ValidTo, 'infinity')
	 ORDER BY 2 NULLS LAST, 1
$$;

CREATE FUNCTION oracle.rules_of(p_role numeric, p_login boolean) RETURNS oracle.rule[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	inherited oracle.rule[] = '{}';
	other record;
	previous numeric;
BEGIN
	FOR other IN SELECT * FROM oracle.lenders(p_role, p_login) LOOP
		inherited = oracle.merge(inherited, oracle.rules_of(other.id, false), other.SeqNo = previous AND previous >= 0);
		previous = other.SeqNo;
	END LOOP;
	RETURN ARRAY(SELECT r FROM unnest(oracle.merge(ARRAY(SELECT oracle.own_rules(p_role)), inherited, false)) r
				  WHERE NOT (r.kind IN ('process', 'info') AND r.exclude));
END $$;

/* Validation rules. */

CREATE FUNCTION oracle.variable(p_name text) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT CASE
		WHEN p_name LIKE '$sysconfig.%' THEN oracle.setting(substr(p_name, 12))
		WHEN p_name LIKE '+%' THEN (
			SELECT btrim(btrim(split_part(line, '=', 2)), '"')
			  FROM (SELECT role, NULL::bigint
					 UNION ALL
					SELECT id, ordinality FROM oracle.lenders(role, true) WITH ORDINALITY) s (id, place)
			  JOIN AD_Role ON AD_Role_ID = s.id,
				   regexp_split_to_table(PredefinedContextVariables, '\n') WITH ORDINALITY l (line, n)
			 WHERE btrim(split_part(line, '=', 1)) = substr(p_name, 2)
			 ORDER BY place DESC NULLS FIRST, n DESC LIMIT 1)
		ELSE CASE ltrim(p_name, '#')
			WHEN 'AD_Client_ID' THEN client::text
			WHEN 'AD_Role_ID' THEN role::text
			WHEN 'AD_User_ID' THEN usr::text
			WHEN 'SalesRep_ID' THEN usr::text
			WHEN 'AD_User_Name' THEN (SELECT Name FROM AD_User WHERE AD_User_ID = usr)
			WHEN 'AD_User_ID.Value' THEN (SELECT Value FROM AD_User WHERE AD_User_ID = usr)
			WHEN 'Date' THEN current_date::text
			WHEN '$C_Currency_ID' THEN (SELECT C_Currency_ID::text FROM C_AcctSchema WHERE AD_Client_ID = client)
		END END
	  FROM oracle.caller
$$;

/* NULL if a variable has neither a value nor a default. */
CREATE FUNCTION oracle.substitute(p_code text) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT CASE WHEN every(piece IS NOT NULL) THEN string_agg(piece, '' ORDER BY n) END
	  FROM (SELECT n, CASE WHEN n % 2 = 1 THEN part
						   WHEN part = '' THEN '@'
						   ELSE replace(coalesce(nullif(oracle.variable(split_part(part, ':', 1)), ''),
												 substring(part FROM ':(.*)')), '''', '''''') END
			  FROM unnest(string_to_array(p_code, '@')) WITH ORDINALITY p (part, n)) s (n, piece)
$$;

/* Rows. */

/* The condition that a relation's visible rows meet, or NULL if its rules cannot be applied. */
CREATE FUNCTION oracle.row_condition(p_relation text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	me record = (SELECT c FROM oracle.caller c);
	r AD_Role = (SELECT x FROM AD_Role x WHERE AD_Role_ID = me.role);
	this numeric = (SELECT id FROM oracle.relation WHERE name = p_relation);
	orgs numeric[] = ARRAY(SELECT id FROM oracle.merged WHERE kind = 'org');
	key text = p_relation || '_id';
	base text = substring(p_relation FROM '(.*)_trl$');
	result text;
	listed record;
	rule text;
BEGIN
	result = format('AD_Client_ID IN (0, %s)', CASE WHEN r.IsAccessAllOrgs = 'Y' OR orgs <> '{}' THEN me.client ELSE 0 END);
	IF r.IsAccessAllOrgs = 'N' THEN
		result = result || format(' AND AD_Org_ID = ANY (%L)', orgs || 0::numeric);
	END IF;
	IF me.orgs IS NOT NULL THEN
		result = result || format(' AND AD_Org_ID = ANY (%L)', me.orgs || 0::numeric);
	END IF;

	FOR listed IN
		SELECT exclude, array_agg(id) AS ids FROM oracle.merged
		 WHERE kind = 'record' AND direct AND table_id = this GROUP BY 1
	LOOP
		IF NOT oracle.has(p_relation, key) THEN
			RETURN NULL;
		END IF;
		result = result || format(' AND (%I = ANY (%L)) <> %L', key, listed.ids, listed.exclude);
	END LOOP;

	FOR listed IN
		SELECT CASE t.name WHEN 'ad_user' THEN 'salesrep' WHEN 'c_elementvalue' THEN 'account' ELSE t.name END
			   || '_id' AS col,
			   array_agg(m.id) FILTER (WHERE exclude) AS excluded, array_agg(m.id) FILTER (WHERE NOT exclude) AS included
		  FROM oracle.merged m JOIN oracle.relation t ON t.id = m.table_id
		 WHERE kind = 'record' AND dependent AND table_id <> this
		 GROUP BY 1
	LOOP
		CONTINUE WHEN NOT oracle.has(p_relation, listed.col);
		result = result || CASE WHEN listed.included IS NOT NULL
								THEN format(' AND %I = ANY (%L)', listed.col, listed.included)
								ELSE format(' AND (%I = ANY (%L)) IS NOT TRUE', listed.col, listed.excluded) END;
	END LOOP;

	IF r.IsPersonalAccess = 'N' AND oracle.has(p_relation, key) THEN
		result = result || format(' AND %I <> ALL (%L)', key, ARRAY(
			SELECT Record_ID FROM AD_Private_Access WHERE AD_Table_ID = this AND AD_User_ID <> me.usr AND IsActive = 'Y'));
	END IF;

	FOR rule IN
		SELECT Code FROM AD_TableValRule
		 WHERE AD_Table_ID = this AND IsActive = 'Y' AND AD_Client_ID IN (0, me.client)
		   AND coalesce(AD_Role_ID, me.role) = me.role AND coalesce(AD_User_ID, me.usr) = me.usr
	LOOP
		result = result || ' AND (' || oracle.substitute(rule) || ')';
	END LOOP;

	IF base IS NOT NULL THEN
		result = result || format(' AND %1$s_id IN (SELECT %1$s_id FROM adempiere.%1$s WHERE ', base)
				 || oracle.row_condition(base) || ')';
	END IF;
	RETURN result;
END $$;

/* Tables. */

CREATE FUNCTION oracle.is_barred(p_relation text) RETURNS boolean
LANGUAGE sql STABLE AS $$
	SELECT p_relation ~ '^(ad_password_history|ad_sysconfig|ad_changelog|ad_(record|private)_access|ad_pinstance.*|[ti]_.*)$'
		OR EXISTS (SELECT FROM oracle.merged m JOIN oracle.relation t ON t.id = m.table_id
					WHERE kind = 'table' AND type = 'A' AND t.name = p_relation AND exclude AND NOT read_only)
$$;

CREATE FUNCTION oracle.is_granted(p_relation text) RETURNS boolean
LANGUAGE sql STABLE AS $$
	SELECT (tables IS NULL OR p_relation IN (SELECT split_part(g, ':', 1) FROM unnest(tables) g))
	   AND (SELECT coalesce(bool_or(t.name = p_relation) OR every(exclude), true)
				   OR lower(oracle.setting('READ_TABLES_NOT_IN_TABLE_ACCESS_INCLUDE_LIST')) IN ('y', 'true')
			  FROM oracle.merged m JOIN oracle.relation t ON t.id = m.table_id
			 WHERE kind = 'table' AND type = 'A')
	  FROM oracle.caller
$$;

/* Columns. */

/* The sample's personal columns that the caller is not shown. */
CREATE FUNCTION oracle.personal_columns(p_relation text) RETURNS SETOF oracle.attribute
LANGUAGE sql STABLE AS $$
	SELECT a.* FROM oracle.attribute a, oracle.caller
	 WHERE personal_data <> 'shown' AND relation = p_relation
	   AND (name ~ '^(email|emailuser|requestemail|phone|birthday|ldapuser|a_name|address1|city|postal)$'
			OR name IN ('name', 'value') AND relation IN ('ad_user', 'c_bpartner', 'c_bpartner_location'))
	   AND relation NOT IN (SELECT viewname FROM oracle.reads)
$$;

CREATE FUNCTION oracle.masked_columns(p_relation text) RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
	SELECT a.name
	  FROM oracle.attribute a
	  JOIN AD_Column c ON c.AD_Column_ID = a.id
	  LEFT JOIN oracle.merged m ON m.kind = 'column' AND m.id = a.id
	 WHERE a.relation = p_relation
	   AND (a.name ~ '(password|apikey|secret|creditcard|token)$'
			OR a.name ~ '^(salt|userpin|emailuserpw|securityquestion|answer|emailverify|requestuserpw|taxid)$'
			OR a.name ~ '^(creditcard(number|vv|expmm|expyy)|accountno|routingno|iban)$'
			OR 'Y' IN (c.IsSecure, c.IsEncrypted)
			OR coalesce(m.exclude AND NOT m.read_only,
						EXISTS (SELECT FROM oracle.merged WHERE kind = 'column' AND table_id = c.AD_Table_ID AND NOT exclude))
			OR c.AD_Reference_ID = 28
			   AND NOT EXISTS (SELECT FROM oracle.merged
								WHERE (kind, id) IN (('process', c.AD_Process_ID), ('info', c.AD_InfoWindow_ID)))
			OR EXISTS (SELECT FROM oracle.caller, unnest(tables) g
						WHERE starts_with(g, p_relation || ':')
						  AND a.name <> ALL (string_to_array(split_part(g, ':', 2), ','))
						  AND (c.IsKey, a.in_key) = ('N', false) AND a.name NOT IN ('ad_client_id', 'ad_org_id')));
	RETURN QUERY SELECT name FROM oracle.personal_columns(p_relation), oracle.caller
				  WHERE personal_data = 'masked' OR NOT is_text;
	IF p_relation LIKE '%\_trl' THEN
		RETURN QUERY SELECT m FROM oracle.masked_columns(left(p_relation, -4)) m WHERE oracle.has(p_relation, m);
	END IF;
END $$;
