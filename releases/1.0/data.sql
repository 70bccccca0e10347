SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
COPY ai_gateway.agent (agent_id, name, ad_client_id, ad_user_id, own_user, role_ids, tables, tables_from_role, orgs, tools, require_signature, created, expires, revoked, calls_per_minute, drafts_per_hour, rows_per_day, bytes_per_day, ms_per_day, default_rows, max_rows, max_bytes, max_value_chars, timeout_ms, memory_mb, temp_file_mb) FROM stdin;
1	clerk	10	102	f	{102}	{*}	f	\N	\N	f	2026-12-26 06:48:05.29108+00	\N	\N	120	50	100000	\N	\N	100	1000	1048576	8000	5000	512	1024
2	seller	10	103	f	{103}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 06:48:05.336994+00	\N	\N	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
3	retired	10	104	f	{104}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 06:48:05.460263+00	2027-01-02 06:48:05.525094+00	2026-12-26 06:48:05.575895+00	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
\.
COPY ai_gateway.aig_queryaudit (aig_queryaudit_id, aig_queryaudit_uu, created, ad_client_id, ad_org_id, createdby, ad_user_id, ad_role_id, aig_provider_id, aig_agent, aig_tool, aig_querysql, aig_params, aig_securedsql, aig_querypurpose, aig_querystatus, aig_errorcode, aig_errormessage, aig_rowcount, aig_executiontimems, aig_tablesaccessed, aig_rolledback, aig_bytes, aig_calls, aig_session_id, aig_alert, aig_mac) FROM stdin;
4	01a2b11b-4ac1-770d-b1db-786de08c42f1	2026-12-26 06:48:05.56924+00	\N	0	\N	\N	\N	\N	postgres	archive_audit	\N	{"head": "3:82e32bfa64afb9f68536ae35cbd4b4a68e56edcb9d38ea0d8293ff9815a6e6972c1736cf", "rows": 3, "table": "ai_gateway.audit_archive_1_3"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfafff1f0f67da264c775f2077649722195528c37952124b33289b294704448acc8
5	01a2b11b-4ac9-76e2-ab5d-635b7214bea9	2026-12-26 06:48:05.577144+00	10	0	\N	\N	\N	3	postgres	revoke_agent	\N	{"name": "retired"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa298f9446ab97064cbb1fef4826d0c2a17e21d44376718488f79e36a88167a199
6	01a2b11b-4ace-725b-9309-7e6588124945	2026-12-26 06:48:05.582905+00	10	0	\N	\N	\N	2	postgres	add_person	\N	{"name": "seller", "ad_user_id": 102}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfae85e53c6d1bea994c1dce2cb334694fcc7a14264de1ea51c45f9eaf46872b837
7	01a2b11b-4ad3-761e-9623-39f14bf93787	2026-12-26 06:48:05.587838+00	\N	0	\N	\N	\N	\N	postgres	add_mask	\N	{"table": "c_bpartner", "column": "name"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa20b05fcba6c11612c4ddb4b6d7ca141b86157b841513c7f416bd5093c50db28a
8	01a2b11b-4ad4-7012-80da-49e43d87fef0	2026-12-26 06:48:05.588607+00	\N	0	\N	\N	\N	\N	postgres	close_table	\N	{"table": "c_payment"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa391c0cd6b0b27ebdd82250798db6ae6336e074dc1fb3b372d335fe2145158bee
9	01a2b11b-4ad6-7e70-9d55-d355137f53ee	2026-12-26 06:48:05.590684+00	\N	0	\N	\N	\N	\N	postgres	refuse_function	\N	{"function": "invoiceopen", "key_tables": null}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa01a5920d3161a9364bdb8d55aece10a8bdc1f2d64e948abe82a5f73a02241f97
10	01a2b11b-4ad8-7c85-b264-3c09fc94151e	2026-12-26 06:48:05.592533+00	\N	0	\N	\N	\N	\N	postgres	add_term	\N	{"term": "regulars", "filter": "IsCustomer = 'Y'", "table_name": "C_BPartner"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfac40addfbc93e984753532025876df7c1c66f7622c79737240c1c4a554555f91c
11	01a2b11b-4ae1-7372-ab33-edcd258fe692	2026-12-26 06:48:05.601921+00	\N	0	\N	\N	\N	\N	postgres	publish_query	\N	{"sql": "SELECT count(*) FROM C_Order", "name": "ai_query_orders", "comment": "How many orders there are.", "required": 0, "parameter_names": ["top", "role_id", "session", "signature"], "parameter_types": ["integer", "integer", "text", "text"]}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfacb0c12efb5a5d9dbdb662adecaad495497f12adb7227a7f89d4af565f26622d0
12	01a2b11b-4ae5-7fda-9906-9a213a47c2f7	2026-12-26 06:48:05.605033+00	\N	0	\N	\N	\N	\N	postgres	confine_auditor	\N	{"auditor": "alpine_auditor", "ad_client_id": 20}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa9a2314378e2a5bf3788f2eeece497ca590d37d17a111ecb561ebaee70cea03da
13	01a2b11b-4aed-785d-bc4b-abfdc6f87bd3	2026-12-26 06:48:05.613795+00	10	0	\N	\N	\N	1	postgres	grant_draft	\N	{"kind": "C_BPartner", "name": "clerk", "fields": null, "lapses_after": "3 days"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfafd6db8d08f28b175aa20b24ae96884ea057d64a91a366cf2d8cd0eb89698ce85
14	01a2b11b-4b08-7555-b9b4-ffa0fc57180a	2026-12-26 06:48:05.640331+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT ?, ?	["é\\t\\\\", 1.50]	SELECT 'é\t\\'::text AS "?column?",\n    1.50 AS "?column?"\n LIMIT '101'::bigint	two\nlines	Success	\N	\N	1	5.423	\N	f	268	1	\N	f	\\x82e32bfad65fd5790e98551519f8b3b19476d53dd5af89a47f5cbf4dc36ae7be2a42eb54
15	01a2b11b-4b0f-7518-a6d3-55f5339ec8e1	2026-12-26 06:48:05.64746+00	10	0	102	102	102	1	clerk	ai_secure_query	TABLE C_Payment	\N	\N	\N	PermissionDenied	42501	permission denied for table "C_Payment": the administrator has closed it	0	0.332	C_Payment	f	274	1	\N	f	\\x82e32bfa2ec4aae03ef5952418643bfbcccfd0d4793ed115c3d8b2c1d3b910e092ad2242
16	01a2b11b-4b10-7566-bdeb-91f696b2b02d	2026-12-26 06:48:05.648461+00	10	0	102	102	102	1	clerk	ai_open_session	\N	{}	\N	\N	Success	\N	\N	0	2.266	\N	f	208	1	\N	f	\\x82e32bfa909df769f6f35e579b4eb469ff7af0f7f27b8155fb9ee3170a2925e6a69c6352
17	01a2b11b-4b12-780d-8ef2-ebb8ef1fef29	2026-12-26 06:48:05.650795+00	10	0	102	102	102	1	clerk	ai_set_window_context	\N	{"record_id": 10001, "window_no": 1, "window_name": "Sales Order"}	\N	\N	Success	\N	\N	0	12.258	\N	f	116	1	1	f	\\x82e32bfae93e6bb16cdaeb0e65e6ed312307a9f141d83e78bc30b70e6184c8b340e0648c
18	01a2b11b-4b27-7380-b1aa-b477fb94ca0f	2026-12-26 06:48:05.671998+00	10	0	102	102	102	1	clerk	ai_draft	\N	{"kind": "C_BPartner", "document": {"Name": "Elm Yard", "Value": "elm"}}	SELECT r.ad_org_id,\n    ( SELECT concat_ws('_'::text, named0.name) AS concat_ws\n           FROM ( SELECT ad_org.ad_org_id,\n                    ad_org.name\n                   FROM ad_org\n                  WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) named0\n          WHERE named0.ad_org_id = r.ad_org_id\n         LIMIT 1) AS concat_ws,\n    r.isactive <> 'N'::bpchar AND r.issummary <> 'Y'::bpchar AS "?column?",\n    true IS TRUE AS "?column?"\n   FROM ( SELECT ad_org.ad_org_id,\n            ad_org.isactive,\n            ad_org.issummary\n           FROM ad_org\n          WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) r,\n    ( SELECT '{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}'::text::jsonb AS jsonb) d(header)\n  WHERE r.ad_org_id = '0'::numeric\n LIMIT '2'::bigint;\nSELECT\n   FROM ( SELECT c_bpartner_1.value\n           FROM c_bpartner c_bpartner_1\n          WHERE c_bpartner_1.ad_client_id = ANY ('{10,0}'::numeric[])) c_bpartner\n  WHERE value::text = 'elm'::text\n LIMIT '2'::bigint	\N	Success	\N	\N	1	54.581	AD_Org, C_BPartner	f	452	1	\N	f	\\x82e32bfa2007e7a5610d5275b30d749024e0822809b1136b2b83a0737501c4f6db152ed4
19	01a2b11b-4bab-7080-8d03-0d294396d80d	2026-12-26 06:48:05.803904+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT 1	\N	SELECT 1 AS "?column?"\n LIMIT '101'::bigint	unsealed	Success	\N	\N	1	5.024	\N	f	219	1	\N	f	\\x82e32bfa1e0562f6af48d360ad088c6ff3c7b32a977ef8f5e66ce46a5bde6a0b14f7cc30
\.
COPY ai_gateway.audit_chain ("position", audit_id, audit_uu, link) FROM stdin;
3	3	01a2b11b-4ab0-7880-82b5-27886d7deb0a	\\x82e32bfa64afb9f68536ae35cbd4b4a68e56edcb9d38ea0d8293ff9815a6e6972c1736cf
4	4	01a2b11b-4ac1-770d-b1db-786de08c42f1	\\x82e32bfae5bca4eb8653e46213bd0af0e89fdadca1bae56b3265b55d16b03f0d44f3ac41
5	5	01a2b11b-4ac9-76e2-ab5d-635b7214bea9	\\x82e32bfaf2c27f91051df0e4b1180d591fcee700dcc67dd44d7a29d60052a79ccf0d3408
6	6	01a2b11b-4ace-725b-9309-7e6588124945	\\x82e32bfa02fd1015d0dd29d1879baf887cc7ae6509f0a66168f4752eb2532037750e31f6
7	7	01a2b11b-4ad3-761e-9623-39f14bf93787	\\x82e32bfaef72b07f2a62e85229d1900d34869f2d7c51d3ee13c12200b1faef1a5baab370
8	8	01a2b11b-4ad4-7012-80da-49e43d87fef0	\\x82e32bfaaaec9ccfd63a7cd6f73e171fae1b5c6f29e53401cb82cc3bfd88f70dbd01a9c0
9	9	01a2b11b-4ad6-7e70-9d55-d355137f53ee	\\x82e32bfa401f3d1bc9d4d9719e4ce3944f57381c420b2aad9be38059e4644a267965a384
10	10	01a2b11b-4ad8-7c85-b264-3c09fc94151e	\\x82e32bfa75ba00da7ea46e46ac53ced002fde5534b68f61ee9dc66d75d4810047a245545
11	11	01a2b11b-4ae1-7372-ab33-edcd258fe692	\\x82e32bfa0d09c72d313fce635f4ec057fa9426ea81d6046f85fa691ed61b4389b51a5235
12	12	01a2b11b-4ae5-7fda-9906-9a213a47c2f7	\\x82e32bfa47b2a5bedfd7e9c5952a16b8fd3921f8c09f3586172d4a0df36aa9f9ec15fddd
13	13	01a2b11b-4aed-785d-bc4b-abfdc6f87bd3	\\x82e32bfa08a81efb25a36f9495befd7fc63ff7b1737dc20904614e611c3558f4373dc528
14	14	01a2b11b-4b08-7555-b9b4-ffa0fc57180a	\\x82e32bfa1f80dc01c65cd60f6e59d9adbbdf4f0cb5559772825f65faecf477b093d11391
15	15	01a2b11b-4b0f-7518-a6d3-55f5339ec8e1	\\x82e32bfad7239ae19f11f250eb357e8502ae632f220219a485c88bbada91bf2098e11387
16	16	01a2b11b-4b10-7566-bdeb-91f696b2b02d	\\x82e32bfa7667e127b3321d218bc142df5f4347726ecaaea82703e1103cb7a315746996fc
17	17	01a2b11b-4b12-780d-8ef2-ebb8ef1fef29	\\x82e32bfa4e6f2c0182dd6e0d3e8e820e6c15fadd4ca8f810e5aebbd8ca000526344fa5c7
18	18	01a2b11b-4b27-7380-b1aa-b477fb94ca0f	\\x82e32bfa50853dc17bbc6d7368e1df72c80c8dd96d3ce14801b4966bdd2f0b24d78e9069
\.
COPY ai_gateway.auditor_confinement (auditor, role_id, ad_client_id) FROM stdin;
alpine_auditor	18525	20
\.
COPY ai_gateway.draft_kind (kind, import_table, found_by, note, is_stock) FROM stdin;
M_Product	I_Product	Value	A kind of our own.	f
\.
COPY ai_gateway.draft (draft_id, agent_id, agent, number, idempotency_key, ad_client_id, ad_user_id, ad_role_id, person_id, kind, title, document, reading, digest, audit_id, created, lapses, decision, decided, decided_by, reason, import_ids, found_as) FROM stdin;
1	1	clerk	1	\N	10	102	102	\N	C_BPartner	Business Partner	{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}	[{"name": "*", "field": "AD_Org_ID", "label": "Organization", "value": 0}, {"field": "Value", "label": "Value", "value": "elm"}, {"field": "Name", "label": "Name", "value": "Elm Yard"}]	b7286de2851f972e02eb3b92071c9b3f0e82f4f0a84fed12cc273bb175ccb613	01a2b11b-4b27-7380-b1aa-b477fb94ca0f	2026-12-26 06:48:05.723492+00	2999-01-01 00:00:00+00	\N	\N	\N	\N	\N	\N
\.
COPY ai_gateway.draft_field (kind, name, "position", lands_in, is_line, is_mandatory, is_unique, default_value, excludes, needs, condition, condition_reads, preference, description, is_stock) FROM stdin;
M_Product	Name	1	M_Product.Name	f	f	f	\N	\N	{}	\N	\N	\N	\N	f
\.
COPY ai_gateway.draft_grant (agent_id, kind, fields, lapses_after) FROM stdin;
1	C_BPartner	\N	3 days
\.
COPY ai_gateway.function_override (function_name, arguments, is_allowed, key_tables) FROM stdin;
invoiceopen	2	f	{}
\.
COPY ai_gateway.installation (only_row, erp_schema, enabled) FROM stdin;
t	adempiere	t
\.
COPY ai_gateway.mask_override (table_name, column_name, is_masked) FROM stdin;
c_bpartner	name	t
\.
COPY ai_gateway.person (agent_id, ad_user_id, key_source, created) FROM stdin;
2	102	82e32bfa5f1abf1ae7960ae167f1a6a6ff1ed99d	2026-12-26 06:48:05.578259+00
\.
COPY ai_gateway.published_query (name, comment, sql, parameter_names, parameter_types, required) FROM stdin;
ai_query_orders	How many orders there are.	SELECT count(*) FROM C_Order	{top,role_id,session,signature}	{integer,integer,text,text}	0
\.
COPY ai_gateway.session (session_id, token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires, closed, ad_session_id, ended_in_erp) FROM stdin;
1	7a9283045ed8a76f00832629e076e1cf9696a68d2830e1adbf5a61d96e9a0b14	1	102	\N	\N	en_US	\N	2026-12-26 06:48:05.650179+00	2026-12-26 07:48:05.649648+00	\N	1000000	f
\.
COPY ai_gateway.table_override (table_name, is_open) FROM stdin;
c_payment	f
\.
COPY ai_gateway.vocabulary (term, table_name, filter) FROM stdin;
regulars	C_BPartner	IsCustomer = 'Y'
\.
COPY ai_gateway.window_context (session_id, window_no, window_id, tab_id, record_id, filter, selection, variables, updated) FROM stdin;
1	1	3	31	10001	\N	\N	{}	2026-12-26 06:48:05.662143+00
\.
SELECT pg_catalog.setval('ai_gateway.agent_agent_id_seq', 3, true);
SELECT pg_catalog.setval('ai_gateway.aig_queryaudit_id_seq', 20, true);
SELECT pg_catalog.setval('ai_gateway.draft_draft_id_seq', 1, true);
SELECT pg_catalog.setval('ai_gateway.session_session_id_seq', 1, true);
