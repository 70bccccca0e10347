-- Drop what set_aside.sql has set aside.  Nothing cascades, so an object of the
-- site's that depends on old code stops the update, and is not lost.
DO $$
DECLARE
	old_schema	regnamespace := 'ai_gateway_old';
	kind		text;
	objects		text;
BEGIN
	FOR kind, objects IN VALUES
		('OPERATOR', (SELECT string_agg(oid::regoperator::text, ', ') FROM pg_operator
					   WHERE oprnamespace = old_schema)),
		('TEXT SEARCH DICTIONARY', (SELECT string_agg(format('%s.%I', old_schema, dictname), ', ') FROM pg_ts_dict
									 WHERE dictnamespace = old_schema)),
		('TEXT SEARCH TEMPLATE', (SELECT string_agg(format('%s.%I', old_schema, tmplname), ', ') FROM pg_ts_template
								   WHERE tmplnamespace = old_schema)),
		('ROUTINE', (SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE pronamespace = old_schema)),
		('TABLE', (SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
					WHERE relnamespace = old_schema AND relkind = 'r')),
		('TYPE', (SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
				   WHERE relnamespace = old_schema AND relkind = 'c'))
	LOOP
		CONTINUE WHEN objects IS NULL;
		EXECUTE format('DROP %s %s', kind, objects);
	END LOOP;
END
$$;
DROP SCHEMA ai_gateway_old;

-- A GRANT in this script makes PostgreSQL take all of an object's privileges for
-- the extension's own, and pg_dump leaves those out.  Give the site its grants back.
UPDATE pg_init_privs
   SET initprivs = ARRAY(
		SELECT item FROM unnest(initprivs) item
		 WHERE EXISTS (SELECT FROM aclexplode(ARRAY[item])
						WHERE grantee IN (0, grantor) OR grantee::regrole::text LIKE 'ai\_gateway\_%'))
 WHERE (classoid, objoid) IN (
		SELECT classid, objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
		 WHERE refclassid = 'pg_extension'::regclass AND e.extname = 'ai_gateway');

-- The new code may read more of the dictionary than the old.
SELECT grant_erp_privileges();
