-- What the Application Dictionary says by convention, not in a column.
--
-- The bodies are strings, so that nothing depends on an ERP table.

-- The table that a column refers to, as the dictionary spells it, or NULL.
CREATE FUNCTION referenced_table(column_name text, reference_id numeric, value_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target text;
BEGIN
	IF reference_id IN (18, 30, 200162, 200163, 200233, 200235) AND value_id IS NOT NULL THEN
		SELECT t.tablename INTO target FROM ad_ref_table r JOIN ad_table t USING (ad_table_id)
		 WHERE r.ad_reference_id = value_id AND r.isactive = 'Y';
	ELSE
		target := CASE
			WHEN reference_id IN (19, 30, 200234, 200235) THEN left(column_name, -3)
			WHEN reference_id = 21 THEN 'C_Location'
			WHEN reference_id = 25 THEN 'C_ValidCombination'
			WHEN reference_id = 31 THEN 'M_Locator'
			WHEN reference_id = 32 AND column_name <> 'BinaryData' THEN 'AD_Image'
			WHEN reference_id = 33 THEN 'S_ResourceAssignment'
			WHEN reference_id = 35 THEN 'M_AttributeSetInstance'
			WHEN reference_id = 53370 THEN 'AD_Chart'
			WHEN reference_id = 28 AND column_name = 'AD_OrgBP_ID' THEN 'AD_Org'
			WHEN reference_id = 28 AND column_name = 'C_ProjectType_ID' THEN 'C_ProjectType'
		END;
		IF target IS NOT NULL THEN
			SELECT tablename INTO target FROM ad_table WHERE upper(tablename) = upper(target);
		END IF;
	END IF;
	RETURN CASE upper(target) WHEN 'AD_ALLCLIENTS_V' THEN 'AD_Client' WHEN 'AD_ALLUSERS_V' THEN 'AD_User'
							  WHEN 'AD_ALLROLES_V' THEN 'AD_Role' ELSE target END;
END
$$;

-- The tabs that the ERP would show a role, if it could open their windows.
-- AccessLevel has a bit for each letter of UserLevel.
CREATE FUNCTION tabs_for_role(role_id integer)
RETURNS TABLE (ad_tab_id numeric, ad_window_id numeric, ad_table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT tab.ad_tab_id, tab.ad_window_id, t.ad_table_id, t.tablename
	  FROM ad_tab tab JOIN ad_table t USING (ad_table_id) JOIN ad_role r ON r.ad_role_id = role_id
	 WHERE tab.isactive = 'Y' AND t.isactive = 'Y'
	   AND (tab.isinfotab IS DISTINCT FROM 'Y' OR r.isshowacct = 'Y')
	   AND (tab.isadvancedtab IS DISTINCT FROM 'Y' OR r.isaccessadvanced = 'Y')
	   AND t.accesslevel::integer & (4 * (r.userlevel ~ 'S')::integer + 2 * (r.userlevel ~ 'C')::integer
									 + (r.userlevel ~ 'O')::integer) <> 0
$$;

