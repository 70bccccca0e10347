SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE ai_gateway.audit_archive_4_5 (
    "position" bigint,
    link bytea,
    aig_queryaudit_id bigint,
    aig_queryaudit_uu uuid,
    created timestamp with time zone,
    ad_client_id integer,
    ad_org_id integer,
    createdby integer,
    ad_user_id integer,
    ad_role_id integer,
    aig_provider_id integer,
    aig_agent text,
    aig_tool text,
    aig_querysql text,
    aig_params jsonb,
    aig_securedsql text,
    aig_querypurpose text,
    aig_querystatus text,
    aig_errorcode text,
    aig_errormessage text,
    aig_rowcount bigint,
    aig_executiontimems numeric,
    aig_tablesaccessed text,
    aig_rolledback boolean,
    aig_bytes bigint,
    aig_calls bigint,
    aig_session_id integer,
    aig_alert boolean,
    aig_mac bytea,
    aig_truncated boolean,
    aig_partial text,
    aig_redacted text,
    aig_warnings text,
    aig_signin_id integer,
    aig_clientname text,
    aig_oauthclient text,
    aig_clientaddress text,
    aig_rowsread jsonb
);
COPY ai_gateway.audit_archive_4_5 ("position", link, aig_queryaudit_id, aig_queryaudit_uu, created, ad_client_id, ad_org_id, createdby, ad_user_id, ad_role_id, aig_provider_id, aig_agent, aig_tool, aig_querysql, aig_params, aig_securedsql, aig_querypurpose, aig_querystatus, aig_errorcode, aig_errormessage, aig_rowcount, aig_executiontimems, aig_tablesaccessed, aig_rolledback, aig_bytes, aig_calls, aig_session_id, aig_alert, aig_mac, aig_truncated, aig_partial, aig_redacted, aig_warnings, aig_signin_id, aig_clientname, aig_oauthclient, aig_clientaddress, aig_rowsread) FROM stdin;
4	\\x82e32bfa5c297de2725c92ca870f79c66a20243f75d921d615d396a94b71461078fb0de9	4	01a2ca77-674b-7068-8d81-779cda1795be	2026-12-31 04:59:12.587248+00	\N	0	\N	\N	\N	\N	postgres	archive_audit	\N	{"head": "3:82e32bfad236c59bac1889df15f54fcd28f1145abf58f66acc89900d063184353fb0b2f7", "rows": 3, "table": "ai_gateway.audit_archive_1_3"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa24ea15dd7bda2b2a4ead4b99187c48a53a51eb34144801be8b10d9d24ef64136	f	\N	\N	\N	\N	\N	\N	\N	\N
5	\\x82e32bfaba35f746ea29bede7118f9e761b2f14b7b9640ce0c36253d36dd839da7853691	5	01a2ca77-6751-7cbe-b491-400093ebf322	2026-12-31 04:59:12.593412+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT '[erased]'	\N	SELECT '[erased]'::text AS "?column?"\n LIMIT '101'::bigint	archived	Success	\N	\N	1	4.335	\N	f	229	1	\N	f	\\x82e32bfaf6a068806f2cccc15bc66fab0b599b96ef9ae924385944306dc430a06872ee1f01a2ca776c12733485022a75e1da467a000000000000003d82e32bfa495323eebde7fc4c383f69d3a0acf09729b81a3bab3a5828fb865299c90a4738	f	\N	\N	\N	\N	\N	\N	\N	\N
\.
GRANT SELECT ON TABLE ai_gateway.audit_archive_4_5 TO ai_gateway_admin;
