-- Links that open a record in the ERP's web client, which calls that a "zoom".
--
-- The database cannot know the web client's address, so it is told: by set_erp_url(), or else by the ERP's own setting
-- APPLICATION_URL.  Without either there are no links.  A link grants nothing, since the ERP asks for a login.

-- Is it an http(s) address to which parameters can be added?  It may have no login, and no character that would end
-- a link in HTML or Markdown.  A tenant's administrator can write APPLICATION_URL, and a person will click the result.
CREATE FUNCTION is_web_address(url text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN length(url) <= 1000
   AND url COLLATE "C" ~* '^https?://(\w[\w.-]*|\[[0-9a-f:.]+\])(:\d+)?([/?][\w.~%/?&=:;,+@-]*)?$';

-- What a record's id is appended to, or NULL.
CREATE FUNCTION zoom_url(table_name text, tenant numeric) RETURNS text
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	base text := coalesce((SELECT erp_url FROM ai_gateway.installation), application_url(tenant));
BEGIN
	IF table_name COLLATE "C" !~ '^\w+$' THEN
		RETURN NULL;
	END IF;
	RETURN rtrim(base, '?&') || CASE WHEN rtrim(base, '?&') LIKE '%?%' THEN '&' ELSE '?' END
		   || format('Action=Zoom&TableName=%s&Record_ID=', table_name);
END
$$;

-- The link to a record, or NULL.  The caller must have read the record through the query path.
CREATE FUNCTION record_url(table_name text, record_id numeric) RETURNS text
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN zoom_url(table_name, (this_call()).ad_client_id) || trim_scale(record_id);
END
$$;

-- Sets the web client's address for all tenants.  NULL or an empty text leaves it to APPLICATION_URL.
CREATE FUNCTION set_erp_url(url text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	url := nullif(btrim(url, E' \t\r\n'), '');
	IF NOT is_web_address(url) THEN
		PERFORM fail('invalid_parameter_value', 'url is not a plain http or https address',
			'Write it as https://erp.example.com/webui/, in ASCII, without a login or a #fragment.');
	END IF;
	PERFORM erp_schema();	-- which makes the row, if this is the first administrative call
	UPDATE ai_gateway.installation SET erp_url = url;
	PERFORM write_audit('set_erp_url', jsonb_build_object('url', url));
END
$$;
CALL declare_act('set_erp_url');
