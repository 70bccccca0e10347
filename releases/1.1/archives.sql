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
4	\\x82e32bfad14c917a9223f9a7cfe5f7282d0fdcfae57631ed3fad0aa53d5feeb035af9e5e	4	01a2ca6e-409a-7607-954c-aa6c3b396905	2026-12-31 04:49:12.858503+00	\N	0	\N	\N	\N	\N	postgres	archive_audit	\N	{"head": "3:82e32bfa06d4bfc8d0256a372c9d3e43733eeed4e1c6cd6753368c0ce94782a01104ddf5", "rows": 3, "table": "ai_gateway.audit_archive_1_3"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa0dd3e9035510b79a8fb586b74100296896e3c5222750fec74f3bb3619ff0d434	f	\N	\N	\N	\N	\N	\N	\N	\N
5	\\x82e32bfa6fdf7747ca6208743cc6f82bb6f951a2b58d67428a71a361fa0df390d779e3ab	5	01a2ca6e-40a1-76c3-91c0-3ebd1c5b26cd	2026-12-31 04:49:12.865352+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT '[erased]'	\N	SELECT '[erased]'::text AS "?column?"\n LIMIT '101'::bigint	archived	Success	\N	\N	1	3.368	\N	f	229	1	\N	f	\\x82e32bfa5b828f77e64970e3bfe302334e9d9e97a0e7cd043a3bb7101d8202ceea50a49b01a2ca6e43d478de86368f23579f04f4000000000000003d82e32bfa580f4112da8e0801b2a38f0c45e2a0b043cf94df24b84e41fc65dc1a9bce2bc2	f	\N	\N	\N	\N	\N	\N	\N	\N
\.
GRANT SELECT ON TABLE ai_gateway.audit_archive_4_5 TO ai_gateway_admin;
