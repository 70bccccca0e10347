/*
 * A small ERP shaped like iDempiere, for the demo and the tests.
 *
 *		psql -f test/sample/load.sql EMPTY_DATABASE
 *
 * Nothing here depends on the clock or on chance, so every load is the same.
 * README.md lists the tenants, roles and users.
 */
\set ON_ERROR_STOP on

BEGIN;
SET LOCAL client_min_messages = warning;
CREATE SCHEMA adempiere;
SET search_path = adempiere, public;

\ir loader.sql

\ir tables/security.sql
\ir tables/dictionary.sql
\ir tables/business.sql
\ir tables/import.sql
\ir functions.sql
\ir views.sql

\ir data/dictionary.sql
\ir data/windows.sql
\ir data/tenants.sql
\ir data/master_data.sql
\ir data/trade.sql
\ir data/roles.sql
\ir data/housekeeping.sql

CALL loader.finish();
DROP SCHEMA loader CASCADE;
COMMIT;
