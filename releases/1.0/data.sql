SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
COPY ai_gateway.agent (agent_id, name, ad_client_id, ad_user_id, own_user, role_ids, tables, tables_from_role, orgs, tools, require_signature, created, expires, revoked, calls_per_minute, drafts_per_hour, rows_per_day, bytes_per_day, ms_per_day, default_rows, max_rows, max_bytes, max_value_chars, timeout_ms, memory_mb, temp_file_mb) FROM stdin;
1	clerk	10	102	f	{102}	{*}	f	\N	\N	f	2026-12-26 09:15:42.090891+00	\N	\N	120	50	100000	\N	\N	100	1000	1048576	8000	5000	512	1024
2	seller	10	103	f	{103}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 09:15:42.107092+00	\N	\N	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
3	retired	10	104	f	{104}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 09:15:42.136013+00	2027-01-02 09:15:42.152961+00	2026-12-26 09:15:42.166658+00	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
\.
COPY ai_gateway.aig_queryaudit (aig_queryaudit_id, aig_queryaudit_uu, created, ad_client_id, ad_org_id, createdby, ad_user_id, ad_role_id, aig_provider_id, aig_agent, aig_tool, aig_querysql, aig_params, aig_securedsql, aig_querypurpose, aig_querystatus, aig_errorcode, aig_errormessage, aig_rowcount, aig_executiontimems, aig_tablesaccessed, aig_rolledback, aig_bytes, aig_calls, aig_session_id, aig_alert, aig_mac) FROM stdin;
4	01a2b1a2-6ed5-7773-b740-bcc36299718e	2026-12-26 09:15:42.165134+00	\N	0	\N	\N	\N	\N	postgres	archive_audit	\N	{"head": "3:82e32bfa8bddd8101118f1ff117cab80ef6b7e5a94f3b9d475581226ef2504abe203e394", "rows": 3, "table": "ai_gateway.audit_archive_1_3"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa6ab2f9544f7e3d5c12d4cfd0af6945127f1655b405105ac8a079f9237b1b798e
5	01a2b1a2-6ed7-7dbd-9a49-0117c40210d5	2026-12-26 09:15:42.167303+00	10	0	\N	\N	\N	3	postgres	revoke_agent	\N	{"name": "retired"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa0c34ec3acb7b2afe4d9f45d1190d3a6c88f5c71de098bd871fac6959e10d1cd0
6	01a2b1a2-6ed8-7ebb-9721-ae364b34644f	2026-12-26 09:15:42.168946+00	10	0	\N	\N	\N	2	postgres	add_person	\N	{"name": "seller", "ad_user_id": 102}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa000738aadbdba15ee90630fc6b2b2da9b71fc6b3dda9904b4a0d208664d45b9b
7	01a2b1a2-6eda-7ac2-8fe5-0ba36988ae5e	2026-12-26 09:15:42.170988+00	\N	0	\N	\N	\N	\N	postgres	add_mask	\N	{"table": "c_bpartner", "column": "name"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa182c4e3829d73d76be9be56a8715d136b6316a0a4690f2b11b3f2187034b9f39
8	01a2b1a2-6edb-7c0a-a87e-bf1dad50ce52	2026-12-26 09:15:42.171371+00	\N	0	\N	\N	\N	\N	postgres	close_table	\N	{"table": "c_payment"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfae4e2fb0a399a4b4eb6414d464cee1039d56961df66dad4c9b55d69055eb6483d
9	01a2b1a2-6edc-7067-814c-0480e3fe38f9	2026-12-26 09:15:42.172243+00	\N	0	\N	\N	\N	\N	postgres	refuse_function	\N	{"function": "invoiceopen", "key_tables": null}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa8fb866dd14845225f65d3ec68a050c213776876679ff808a7613809ff189c60f
10	01a2b1a2-6edc-76fa-a92e-0d9f1c4da91f	2026-12-26 09:15:42.172945+00	\N	0	\N	\N	\N	\N	postgres	add_term	\N	{"term": "regulars", "filter": "IsCustomer = 'Y'", "table_name": "C_BPartner"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa9a2990695a39678de074b5b505848563ee59d16d12ba2dc4274939fcda05a186
11	01a2b1a2-6ede-72ad-9a9d-63a887caa476	2026-12-26 09:15:42.174301+00	\N	0	\N	\N	\N	\N	postgres	publish_query	\N	{"sql": "SELECT count(*) FROM C_Order", "name": "ai_query_orders", "comment": "How many orders there are.", "required": 0, "parameter_names": ["top", "role_id", "session", "signature"], "parameter_types": ["integer", "integer", "text", "text"]}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa6f804a4058ca2204df55bdc8690895bde10596da60fc1e3ca91979256c8b521a
12	01a2b1a2-6edf-780e-825c-f8e980cb599a	2026-12-26 09:15:42.175732+00	\N	0	\N	\N	\N	\N	postgres	confine_auditor	\N	{"auditor": "alpine_auditor", "ad_client_id": 20}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa95f9301d079448de07bb13f9d2782fe56d67cdfa4c5ed34605f144ba6d37d9ec
13	01a2b1a2-6ee1-7085-aaf1-092dac258e4d	2026-12-26 09:15:42.177378+00	10	0	\N	\N	\N	1	postgres	grant_draft	\N	{"kind": "C_BPartner", "name": "clerk", "fields": null, "lapses_after": "3 days"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa6948f33843876ce2991b3c468afe78a6b82e08acd49cf846946cd376996e79c6
14	01a2b1a2-6eeb-7190-a6b4-5ecafb088f8b	2026-12-26 09:15:42.18711+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT ?, ?	["é\\t\\\\", 1.50]	SELECT 'é\t\\'::text AS "?column?",\n    1.50 AS "?column?"\n LIMIT '101'::bigint	two\nlines	Success	\N	\N	1	1.517	\N	f	268	1	\N	f	\\x82e32bfad46953d79d7e97f23c28b8284bf63db8ef4437c192252f6dd9b6a82e790d9c62
15	01a2b1a2-6eec-750a-a6b8-29461e7d0725	2026-12-26 09:15:42.188888+00	10	0	102	102	102	1	clerk	ai_secure_query	TABLE C_Payment	\N	\N	\N	PermissionDenied	42501	permission denied for table "C_Payment": the administrator has closed it	0	0.119	C_Payment	f	274	1	\N	f	\\x82e32bfae86771dc7bc58c9f1c86ac994c9813da3f9ff117a2dcb32c19752ff43741bb2d
16	01a2b1a2-6eed-7859-845d-6bb286a6bf06	2026-12-26 09:15:42.189259+00	10	0	102	102	102	1	clerk	ai_open_session	\N	{}	\N	\N	Success	\N	\N	0	1.224	\N	f	208	1	\N	f	\\x82e32bfaf36aed6f64c74aa1438e4ad07cc901ca1914eb4d75f2874c98190bc819828161
17	01a2b1a2-6eee-7828-b578-4849377f9504	2026-12-26 09:15:42.190517+00	10	0	102	102	102	1	clerk	ai_set_window_context	\N	{"record_id": 10001, "window_no": 1, "window_name": "Sales Order"}	\N	\N	Success	\N	\N	0	4.034	\N	f	115	1	1	f	\\x82e32bfa558c31ae8b7e3dd1468ad266a64908b83e7e26d23cad4b64830b2991c21ba42a
18	01a2b1a2-6ef4-7465-aea9-05b06a209b33	2026-12-26 09:15:42.196863+00	10	0	102	102	102	1	clerk	ai_draft	\N	{"kind": "C_BPartner", "document": {"Name": "Elm Yard", "Value": "elm"}}	SELECT r.ad_org_id,\n    ( SELECT concat_ws('_'::text, named0.name) AS concat_ws\n           FROM ( SELECT ad_org.ad_org_id,\n                    ad_org.name\n                   FROM ad_org\n                  WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) named0\n          WHERE named0.ad_org_id = r.ad_org_id\n         LIMIT 1) AS concat_ws,\n    r.isactive <> 'N'::bpchar AND r.issummary <> 'Y'::bpchar AS "?column?",\n    true IS TRUE AS "?column?"\n   FROM ( SELECT ad_org.ad_org_id,\n            ad_org.isactive,\n            ad_org.issummary\n           FROM ad_org\n          WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) r,\n    ( SELECT '{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}'::text::jsonb AS jsonb) d(header)\n  WHERE r.ad_org_id = '0'::numeric\n LIMIT '2'::bigint;\nSELECT\n   FROM ( SELECT c_bpartner_1.value\n           FROM c_bpartner c_bpartner_1\n          WHERE c_bpartner_1.ad_client_id = ANY ('{10,0}'::numeric[])) c_bpartner\n  WHERE value::text = 'elm'::text\n LIMIT '2'::bigint	\N	Success	\N	\N	1	19.752	AD_Org, C_BPartner	f	452	1	\N	f	\\x82e32bfabca3a319077b07e22a1fe1463f08e2e88d96ba1911dcbc29a35561917227f68e
19	01a2b1a2-6f1e-7fb3-8941-6a229c468930	2026-12-26 09:15:42.238395+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT 1	\N	SELECT 1 AS "?column?"\n LIMIT '101'::bigint	unsealed	Success	\N	\N	1	1.521	\N	f	219	1	\N	f	\\x82e32bfafcc6f0eae5eda2f5ebf44d127d7deb67c8b4ab4e239f162acb57be2dc92aa4eb
\.
COPY ai_gateway.audit_chain ("position", audit_id, audit_uu, link) FROM stdin;
3	3	01a2b1a2-6ed0-7946-9b2b-9195b2766575	\\x82e32bfa8bddd8101118f1ff117cab80ef6b7e5a94f3b9d475581226ef2504abe203e394
4	4	01a2b1a2-6ed5-7773-b740-bcc36299718e	\\x82e32bfaed629e9a34c141ca818b03eacde6556745394a151370366731d89df210f8e57b
5	5	01a2b1a2-6ed7-7dbd-9a49-0117c40210d5	\\x82e32bfadeffcd5a29bde8383d879c3f4ecaf7517f85a1857c9d3bf59b9293f2b35fe33f
6	6	01a2b1a2-6ed8-7ebb-9721-ae364b34644f	\\x82e32bfa019012f0dc1d61217ff5d365ab609db48f75c257bfcd2158a79c58f04cb2b973
7	7	01a2b1a2-6eda-7ac2-8fe5-0ba36988ae5e	\\x82e32bfa9a1778722997db667586963f11f5bd16f5a38b5f2f4690689decccc540f2db49
8	8	01a2b1a2-6edb-7c0a-a87e-bf1dad50ce52	\\x82e32bfa7a5a18d8adb31c2039026649f640efe939319f1d1e728ff87865e231dfc32da8
9	9	01a2b1a2-6edc-7067-814c-0480e3fe38f9	\\x82e32bfacbbff6945ad0eb0145b792a7a7b0cf33662f699ac5bd580a8736973b8e1ebdec
10	10	01a2b1a2-6edc-76fa-a92e-0d9f1c4da91f	\\x82e32bfa14a11a0978d13b5e3532dfdf66285574f7e92e60c217361ce9091e2da8096954
11	11	01a2b1a2-6ede-72ad-9a9d-63a887caa476	\\x82e32bfa7248d8f33c52c9d4b6001de67d3dcc0fa3aac16dc8e2381fcc13af16a6778eeb
12	12	01a2b1a2-6edf-780e-825c-f8e980cb599a	\\x82e32bfac18bcdaa5a79ee343588bce8d2ae29e6a19d5ddc1a73b124f43badc1049bea41
13	13	01a2b1a2-6ee1-7085-aaf1-092dac258e4d	\\x82e32bfac083dc8611fc65bfaec97dda5d0ef2354d25d0c87a4f61feaadafeed3ea108db
14	14	01a2b1a2-6eeb-7190-a6b4-5ecafb088f8b	\\x82e32bfaab1962873d9cd830d6ac36c36e8b5f2620bda9e7b1be242ab5755b648d93387c
15	15	01a2b1a2-6eec-750a-a6b8-29461e7d0725	\\x82e32bfa09fff584228681d82a1c4de97fce6edd6310ef3a90c33613f9d338a56f0a0938
16	16	01a2b1a2-6eed-7859-845d-6bb286a6bf06	\\x82e32bfa50c1befae9f3c7af5c7187424f823c2bb05fb440b701824403d04bf3378127bb
17	17	01a2b1a2-6eee-7828-b578-4849377f9504	\\x82e32bfa53c7abbf6e20b7eaa5b6b9a6a1e91aeb7aa28515512218aee5f2e5c14461a11f
18	18	01a2b1a2-6ef4-7465-aea9-05b06a209b33	\\x82e32bfa73b05668346238434588582c7c8eb08f49b92b7499f639915eed40ad4eb21927
\.
COPY ai_gateway.auditor_confinement (auditor, role_id, ad_client_id) FROM stdin;
alpine_auditor	18530	20
\.
COPY ai_gateway.draft_kind (kind, import_table, found_by, note, is_stock) FROM stdin;
M_Product	I_Product	Value	A kind of our own.	f
\.
COPY ai_gateway.draft (draft_id, agent_id, agent, number, idempotency_key, ad_client_id, ad_user_id, ad_role_id, person_id, kind, title, document, reading, digest, audit_id, created, lapses, decision, decided, decided_by, reason, import_ids, found_as) FROM stdin;
1	1	clerk	1	\N	10	102	102	\N	C_BPartner	Business Partner	{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}	[{"name": "*", "field": "AD_Org_ID", "label": "Organization", "value": 0}, {"field": "Value", "label": "Value", "value": "elm"}, {"field": "Name", "label": "Name", "value": "Elm Yard"}]	b7286de2851f972e02eb3b92071c9b3f0e82f4f0a84fed12cc273bb175ccb613	01a2b1a2-6ef4-7465-aea9-05b06a209b33	2026-12-26 09:15:42.214822+00	2999-01-01 00:00:00+00	\N	\N	\N	\N	\N	\N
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
2	102	82e32bfadbce8a1578ce8ffaac3fb2c3db2011e6	2026-12-26 09:15:42.167885+00
\.
COPY ai_gateway.published_query (name, comment, sql, parameter_names, parameter_types, required) FROM stdin;
ai_query_orders	How many orders there are.	SELECT count(*) FROM C_Order	{top,role_id,session,signature}	{integer,integer,text,text}	0
\.
COPY ai_gateway.session (session_id, token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires, closed, ad_session_id, ended_in_erp) FROM stdin;
1	f1cd41faf0d5dd690daae6637aafabe05cb471f67e447f9351bed281538d9420	1	102	\N	\N	en_US	\N	2026-12-26 09:15:42.190176+00	2026-12-26 10:15:42.18981+00	\N	1000000	f
\.
COPY ai_gateway.table_override (table_name, is_open) FROM stdin;
c_payment	f
\.
COPY ai_gateway.vocabulary (term, table_name, filter) FROM stdin;
regulars	C_BPartner	IsCustomer = 'Y'
\.
COPY ai_gateway.window_context (session_id, window_no, window_id, tab_id, record_id, filter, selection, variables, updated) FROM stdin;
1	1	3	31	10001	\N	\N	{}	2026-12-26 09:15:42.194127+00
\.
SELECT pg_catalog.setval('ai_gateway.agent_agent_id_seq', 3, true);
SELECT pg_catalog.setval('ai_gateway.aig_queryaudit_id_seq', 20, true);
SELECT pg_catalog.setval('ai_gateway.draft_draft_id_seq', 1, true);
SELECT pg_catalog.setval('ai_gateway.session_session_id_seq', 1, true);
