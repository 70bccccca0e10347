-- The check-up.
\pset tuples_only
\pset format unaligned
SET client_min_messages = error;
BEGIN;
DELETE FROM agent;
SELECT create_agent('regress_sound', 'North Sales') IS NULL;
PREPARE findings AS SELECT * FROM checkup() WHERE subject NOT IN ('pg_hba.conf', 'fsync') AND severity <> 'low';
EXECUTE findings;
SELECT DISTINCT subject FROM checkup() ORDER BY 1;

-- Stock passwords, in clear and hashed
UPDATE ad_user SET password = name, salt = NULL WHERE ad_user_id = 105;
UPDATE ad_user SET password = 'System', salt = NULL WHERE ad_user_id = 100;
WITH RECURSIVE hash(round, digest) AS (
	VALUES (0, sha512('\x0011aabb'::bytea || 'WebService')) UNION ALL SELECT round + 1, sha512(digest) FROM hash WHERE round < 1000)
UPDATE ad_user SET name = CASE ad_user_id WHEN 106 THEN 'WebService' ELSE 'GardenAdmin' END, salt = '0011aabb',
				   password = (SELECT encode(digest, 'hex') FROM hash WHERE round = 1000)
 WHERE ad_user_id IN (106, 107);

SELECT create_agent('regress_risky', 'Harbor Admin', ad_user => '101', tables => '{*}', expires => NULL) IS NULL;
GRANT SELECT (name) ON c_bpartner TO regress_risky;
GRANT pg_monitor TO regress_risky;
SELECT create_agent('regress_lost', 'South Sales', tables => '{C_Order,AD_Session}') IS NULL;
DROP OWNED BY regress_lost;
DROP ROLE regress_lost;
DELETE FROM ad_window_access WHERE ad_role_id = 103 AND ad_window_id = 5;
EXECUTE findings;

-- Remedies
SELECT alter_agent('regress_sound', clear => '{tables}') IS NULL, rotate_password('regress_lost') IS NULL;
INSERT INTO ad_window_access (ad_role_id, ad_window_id) VALUES (103, 7);
UPDATE ad_role SET isactive = 'N' WHERE ad_role_id = 104;
SELECT * FROM checkup() WHERE subject IN ('agent regress_sound', 'agent regress_lost');
ROLLBACK;
