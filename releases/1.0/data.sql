SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
COPY ai_gateway.agent (agent_id, name, ad_client_id, ad_user_id, own_user, role_ids, tables, tables_from_role, orgs, tools, require_signature, created, expires, revoked, calls_per_minute, drafts_per_hour, rows_per_day, bytes_per_day, ms_per_day, default_rows, max_rows, max_bytes, max_value_chars, timeout_ms, memory_mb, temp_file_mb) FROM stdin;
1	clerk	10	102	f	{102}	{*}	f	\N	\N	f	2026-12-26 08:38:08.645627+00	\N	\N	120	50	100000	\N	\N	100	1000	1048576	8000	5000	512	1024
2	seller	10	103	f	{103}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 08:38:08.66286+00	\N	\N	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
3	retired	10	104	f	{104}	{AD_Client,AD_Language,AD_Org,AD_Ref_List,AD_Ref_List_Trl,AD_User,C_BP_Group,C_BPartner,C_BPartner_Location,C_ConversionType,C_Country,C_Currency,C_DocType,C_Invoice,C_InvoiceLine,C_InvoicePaySchedule,C_Location,C_Order,C_OrderLine,M_Product,M_Product_Category,M_Product_Trl,RV_BPartner,RV_OpenItem}	t	\N	\N	f	2026-12-26 08:38:08.694062+00	2027-01-02 08:38:08.709592+00	2026-12-26 08:38:08.723298+00	120	50	\N	\N	\N	100	1000	1048576	8000	5000	512	1024
\.
COPY ai_gateway.aig_queryaudit (aig_queryaudit_id, aig_queryaudit_uu, created, ad_client_id, ad_org_id, createdby, ad_user_id, ad_role_id, aig_provider_id, aig_agent, aig_tool, aig_querysql, aig_params, aig_securedsql, aig_querypurpose, aig_querystatus, aig_errorcode, aig_errormessage, aig_rowcount, aig_executiontimems, aig_tablesaccessed, aig_rolledback, aig_bytes, aig_calls, aig_session_id, aig_alert, aig_mac) FROM stdin;
4	01a2b180-0c51-7530-9d91-86814ac370d8	2026-12-26 08:38:08.721743+00	\N	0	\N	\N	\N	\N	postgres	archive_audit	\N	{"head": "3:82e32bfa90e81fbfee20228a529f1ad9a1c8be212e15194095a9281aafd580f057b2f566", "rows": 3, "table": "ai_gateway.audit_archive_1_3"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa1f7253088d44d1a18dae52f0157a763355626a3cb834d9e9731029550c4abb65
5	01a2b180-0c54-75a2-adc5-2ab5764c6e95	2026-12-26 08:38:08.7241+00	10	0	\N	\N	\N	3	postgres	revoke_agent	\N	{"name": "retired"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa5b16624828066ff58d55cbf42afac9104db01f12620a00ea61bd4e9d304b95b9
6	01a2b180-0c55-7671-ad0d-cc5223e778cf	2026-12-26 08:38:08.725893+00	10	0	\N	\N	\N	2	postgres	add_person	\N	{"name": "seller", "ad_user_id": 102}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa5c38c17dac4c3e01e9898d645c6a89e26ba2449499bf577b885ee948b0d0f458
7	01a2b180-0c57-775c-b1f3-ce512e4ae18b	2026-12-26 08:38:08.727374+00	\N	0	\N	\N	\N	\N	postgres	add_mask	\N	{"table": "c_bpartner", "column": "name"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa71a09b2ab598e182b0c136ceb2450a517bcaa08cca5a415b69a215af924c7233
8	01a2b180-0c57-76a5-ba29-9f12ceadf7bb	2026-12-26 08:38:08.727784+00	\N	0	\N	\N	\N	\N	postgres	close_table	\N	{"table": "c_payment"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa5636467fd0b0602770e2f1024e7fab3471b97fef782527e9e0d340648e7151b8
9	01a2b180-0c58-7af6-b947-bfa670d083ba	2026-12-26 08:38:08.728622+00	\N	0	\N	\N	\N	\N	postgres	refuse_function	\N	{"function": "invoiceopen", "key_tables": null}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfae02ad44e93bd3b0dfc8dc146abde5438d0596f9f15fe5389d7babe6a953dd8b6
10	01a2b180-0c59-7cfe-8644-cc40d7d5f7a1	2026-12-26 08:38:08.72941+00	\N	0	\N	\N	\N	\N	postgres	add_term	\N	{"term": "regulars", "filter": "IsCustomer = 'Y'", "table_name": "C_BPartner"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa3cc3da2ca25a3355f3e534242aa77c38fbe9432539cd6ee16dfd0d5ccf73c2a1
11	01a2b180-0c5a-7898-b20d-3d9a8683c53d	2026-12-26 08:38:08.730683+00	\N	0	\N	\N	\N	\N	postgres	publish_query	\N	{"sql": "SELECT count(*) FROM C_Order", "name": "ai_query_orders", "comment": "How many orders there are.", "required": 0, "parameter_names": ["top", "role_id", "session", "signature"], "parameter_types": ["integer", "integer", "text", "text"]}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfa34e69dfd124f7dc2d3676966f534d5dcbb1520ce836331fab9e5350810f12095
12	01a2b180-0c5c-7342-a39e-0ebc4f259a0b	2026-12-26 08:38:08.732092+00	\N	0	\N	\N	\N	\N	postgres	confine_auditor	\N	{"auditor": "alpine_auditor", "ad_client_id": 20}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfaa5187b521a4f86170db1a748915265cd66e9ad390dcb6675536f7c4e44374449
13	01a2b180-0c5d-7d8d-981a-68152896f396	2026-12-26 08:38:08.733724+00	10	0	\N	\N	\N	1	postgres	grant_draft	\N	{"kind": "C_BPartner", "name": "clerk", "fields": null, "lapses_after": "3 days"}	\N	\N	Success	\N	\N	0	0.000	\N	f	0	1	\N	f	\\x82e32bfafeea212f49ed575c359e0e9d72048af2b18f3fcd1ccac9e9c13d92048fe70977
14	01a2b180-0c66-7e0c-aefa-256392681060	2026-12-26 08:38:08.742439+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT ?, ?	["é\\t\\\\", 1.50]	SELECT 'é\t\\'::text AS "?column?",\n    1.50 AS "?column?"\n LIMIT '101'::bigint	two\nlines	Success	\N	\N	1	1.357	\N	f	268	1	\N	f	\\x82e32bfac8ac09f42afe334ff859f4fc1db66dfe96257caa103850cfc1411e193ace7aaa
15	01a2b180-0c68-780c-bd18-497ced8af898	2026-12-26 08:38:08.744018+00	10	0	102	102	102	1	clerk	ai_secure_query	TABLE C_Payment	\N	\N	\N	PermissionDenied	42501	permission denied for table "C_Payment": the administrator has closed it	0	0.114	C_Payment	f	274	1	\N	f	\\x82e32bfa6b15f28cc28700b64a3b855fab5be13611f35df77cff44a94ae102e25e3e6e12
16	01a2b180-0c68-70f4-b48a-dec5a32636fd	2026-12-26 08:38:08.744373+00	10	0	102	102	102	1	clerk	ai_open_session	\N	{}	\N	\N	Success	\N	\N	0	1.316	\N	f	208	1	\N	f	\\x82e32bfaff5a4eca7ff1dda7ba4b8e46b991ed020b238cf1888bcc53a5db8dd5573a783e
17	01a2b180-0c69-73ac-847b-ce4275834019	2026-12-26 08:38:08.745725+00	10	0	102	102	102	1	clerk	ai_set_window_context	\N	{"record_id": 10001, "window_no": 1, "window_name": "Sales Order"}	\N	\N	Success	\N	\N	0	4.599	\N	f	115	1	1	f	\\x82e32bfac0f124081cf2ea53f52af73e1698a17fd302be74c483eee184139e182bfdada5
18	01a2b180-0c70-7b28-b9bc-2bb9e5ed7f76	2026-12-26 08:38:08.752376+00	10	0	102	102	102	1	clerk	ai_draft	\N	{"kind": "C_BPartner", "document": {"Name": "Elm Yard", "Value": "elm"}}	SELECT r.ad_org_id,\n    ( SELECT concat_ws('_'::text, named0.name) AS concat_ws\n           FROM ( SELECT ad_org.ad_org_id,\n                    ad_org.name\n                   FROM ad_org\n                  WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) named0\n          WHERE named0.ad_org_id = r.ad_org_id\n         LIMIT 1) AS concat_ws,\n    r.isactive <> 'N'::bpchar AND r.issummary <> 'Y'::bpchar AS "?column?",\n    true IS TRUE AS "?column?"\n   FROM ( SELECT ad_org.ad_org_id,\n            ad_org.isactive,\n            ad_org.issummary\n           FROM ad_org\n          WHERE ad_org.ad_client_id = ANY ('{10,0}'::numeric[])) r,\n    ( SELECT '{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}'::text::jsonb AS jsonb) d(header)\n  WHERE r.ad_org_id = '0'::numeric\n LIMIT '2'::bigint;\nSELECT\n   FROM ( SELECT c_bpartner_1.value\n           FROM c_bpartner c_bpartner_1\n          WHERE c_bpartner_1.ad_client_id = ANY ('{10,0}'::numeric[])) c_bpartner\n  WHERE value::text = 'elm'::text\n LIMIT '2'::bigint	\N	Success	\N	\N	1	18.981	AD_Org, C_BPartner	f	452	1	\N	f	\\x82e32bfa2c4795e3737eddfa8ab4b555480cf4238e609fa858d7020a117f1808aba6abb0
19	01a2b180-0c99-725a-a4fc-7f7f0d10ad2a	2026-12-26 08:38:08.793662+00	10	0	102	102	102	1	clerk	ai_secure_query	SELECT 1	\N	SELECT 1 AS "?column?"\n LIMIT '101'::bigint	unsealed	Success	\N	\N	1	1.916	\N	f	219	1	\N	f	\\x82e32bfa74abfb9e3aa845fbb5e282a48f8243146e34797be9c729af58b82826ab9bd232
\.
COPY ai_gateway.audit_chain ("position", audit_id, audit_uu, link) FROM stdin;
3	3	01a2b180-0c4c-788a-aebc-ad99498cfc4a	\\x82e32bfa90e81fbfee20228a529f1ad9a1c8be212e15194095a9281aafd580f057b2f566
4	4	01a2b180-0c51-7530-9d91-86814ac370d8	\\x82e32bfa0a3ca86d09615a3c4dd6d6661c44b56276864f593961148f73ab5eb950214610
5	5	01a2b180-0c54-75a2-adc5-2ab5764c6e95	\\x82e32bfae2444e80d81eb538787f7e0833fab85901d4ccc5c7e7480051e1e1f2e5908999
6	6	01a2b180-0c55-7671-ad0d-cc5223e778cf	\\x82e32bfa2cb5260f8d79b69feb30fe34ebe91c8577c7e8b27ffebf9e57d0547db0263be8
7	7	01a2b180-0c57-775c-b1f3-ce512e4ae18b	\\x82e32bfad75076c1a4b81ebdefb5aaea086c2075dbf37fefbd2246a6dcbc691e0ed97425
8	8	01a2b180-0c57-76a5-ba29-9f12ceadf7bb	\\x82e32bfaf3ee5500cfdea4a9405506c387528ce5e902070c55d7fdfeefab8e19c69d2e6b
9	9	01a2b180-0c58-7af6-b947-bfa670d083ba	\\x82e32bfad90ce634afe307613d4dc989ea0d60f215fda75bb1ab09e8c785913041af690e
10	10	01a2b180-0c59-7cfe-8644-cc40d7d5f7a1	\\x82e32bfa409fec0dd57a15bf7b0be4eb55351b6e2be15104489d6fc238cb41682c0f2e0e
11	11	01a2b180-0c5a-7898-b20d-3d9a8683c53d	\\x82e32bfa0ba9f686b9e099415cae8f14dc3b68ed900e28cbaf2e5f5563c412becabe860c
12	12	01a2b180-0c5c-7342-a39e-0ebc4f259a0b	\\x82e32bfa354e9579819435d5d80ca7a872c97022582a7d8d4d12f8750eeb5bfd0ffc9eb0
13	13	01a2b180-0c5d-7d8d-981a-68152896f396	\\x82e32bfa7291b505ad98c23914d829a3b71f90487e98e39c02bbc338906fa2f9325600be
14	14	01a2b180-0c66-7e0c-aefa-256392681060	\\x82e32bfaa487f5889d320da61ba576550b0d7da0cb3017192de628ef5662549b5f8bdc1d
15	15	01a2b180-0c68-780c-bd18-497ced8af898	\\x82e32bfa3e379b1feae8fcb3641d0d662f46584fa74d35a17aa14e4bcd79be986972bfdf
16	16	01a2b180-0c68-70f4-b48a-dec5a32636fd	\\x82e32bfa68494a808887e19da945945ba0055fdf28fbd7a7dcf2a09b66b1f87d4708c299
17	17	01a2b180-0c69-73ac-847b-ce4275834019	\\x82e32bfaca8e669c7bc1ffd3fed353f33b89619bf711c72ec0db6cb4a9f1aa478e72772d
18	18	01a2b180-0c70-7b28-b9bc-2bb9e5ed7f76	\\x82e32bfa0f32d9c14c57507656774d50598dac126237f81c2780b76c6d576a5bed77f090
\.
COPY ai_gateway.auditor_confinement (auditor, role_id, ad_client_id) FROM stdin;
alpine_auditor	18530	20
\.
COPY ai_gateway.draft_kind (kind, import_table, found_by, note, is_stock) FROM stdin;
M_Product	I_Product	Value	A kind of our own.	f
\.
COPY ai_gateway.draft (draft_id, agent_id, agent, number, idempotency_key, ad_client_id, ad_user_id, ad_role_id, person_id, kind, title, document, reading, digest, audit_id, created, lapses, decision, decided, decided_by, reason, import_ids, found_as) FROM stdin;
1	1	clerk	1	\N	10	102	102	\N	C_BPartner	Business Partner	{"Name": "Elm Yard", "Value": "elm", "AD_Org_ID": 0}	[{"name": "*", "field": "AD_Org_ID", "label": "Organization", "value": 0}, {"field": "Value", "label": "Value", "value": "elm"}, {"field": "Name", "label": "Name", "value": "Elm Yard"}]	b7286de2851f972e02eb3b92071c9b3f0e82f4f0a84fed12cc273bb175ccb613	01a2b180-0c70-7b28-b9bc-2bb9e5ed7f76	2026-12-26 08:38:08.769589+00	2999-01-01 00:00:00+00	\N	\N	\N	\N	\N	\N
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
2	102	82e32bfa41826b89ed2a90eababb55c73823056d	2026-12-26 08:38:08.724823+00
\.
COPY ai_gateway.published_query (name, comment, sql, parameter_names, parameter_types, required) FROM stdin;
ai_query_orders	How many orders there are.	SELECT count(*) FROM C_Order	{top,role_id,session,signature}	{integer,integer,text,text}	0
\.
COPY ai_gateway.session (session_id, token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires, closed, ad_session_id, ended_in_erp) FROM stdin;
1	b33fc75c33125267ca50cd9926f4608b53e28244373330d16067b4dc1840522c	1	102	\N	\N	en_US	\N	2026-12-26 08:38:08.745328+00	2026-12-26 09:38:08.745004+00	\N	1000000	f
\.
COPY ai_gateway.table_override (table_name, is_open) FROM stdin;
c_payment	f
\.
COPY ai_gateway.vocabulary (term, table_name, filter) FROM stdin;
regulars	C_BPartner	IsCustomer = 'Y'
\.
COPY ai_gateway.window_context (session_id, window_no, window_id, tab_id, record_id, filter, selection, variables, updated) FROM stdin;
1	1	3	31	10001	\N	\N	{}	2026-12-26 08:38:08.749721+00
\.
SELECT pg_catalog.setval('ai_gateway.agent_agent_id_seq', 3, true);
SELECT pg_catalog.setval('ai_gateway.aig_queryaudit_id_seq', 20, true);
SELECT pg_catalog.setval('ai_gateway.draft_draft_id_seq', 1, true);
SELECT pg_catalog.setval('ai_gateway.session_session_id_seq', 1, true);
