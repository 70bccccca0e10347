-- A session that the ERP refuses keeps no other out of AD_Session.
\pset tuples_only
\pset format unaligned
SELECT create_agent('regress_refused', '103', tables => '{}') IS NULL,
	   create_agent('regress_welcome', '103', tables => '{}') IS NULL;
CREATE VIEW test.published AS
	SELECT a.name, s.ended_in_erp, e.processed
	  FROM session s JOIN agent a USING (agent_id) LEFT JOIN ad_session e USING (ad_session_id)
	 WHERE a.name IN ('regress_refused', 'regress_welcome') ORDER BY s.session_id;

-- The ERP's foreign keys are deferred, so such a check must not wait for the commit.
CREATE TABLE test.known_description (description text PRIMARY KEY);
INSERT INTO test.known_description VALUES ('AI agent regress_welcome');
ALTER TABLE ad_session ADD CONSTRAINT picky FOREIGN KEY (description) REFERENCES test.known_description
	DEFERRABLE INITIALLY DEFERRED NOT VALID;

SELECT call('welcome', 'ai_open_session()') ->> 'session' AS first \gset
SELECT call('refused', 'ai_open_session()') ->> 'session' AS refused \gset
SELECT call('welcome', 'ai_open_session()') ->> 'status';
SELECT call('welcome', format('ai_close_session(%L)', :'first')) ->> 'status';
TABLE test.published;

-- Once it has ended, it is not tried again.
SELECT call('refused', format('ai_close_session(%L)', :'refused')) ->> 'status';
TABLE test.published;

-- One that is still open gets its row when the cause is gone.
SELECT call('refused', 'ai_open_session()') ->> 'status';
ALTER TABLE ad_session DROP CONSTRAINT picky;
SELECT call('welcome', 'ai_open_session()') ->> 'status';
TABLE test.published;

DROP VIEW test.published;
DROP TABLE test.known_description;
SELECT drop_agent('regress_refused'), drop_agent('regress_welcome');
