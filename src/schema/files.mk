# The files of the extension's scripts, in the order in which they run.
#
# What users store is in tables/, and changes from release to release by the
# hand-written steps in updates/.  All else is code, which an update replaces whole.

TABLES = installation agents rules audit sessions people clients catalogue figures draft_kinds drafts types

CODE = \
	script/begin_code \
	base/declare \
	base/errors \
	query/guards \
	query/matching \
	dictionary/access \
	dictionary/model \
	dictionary/references \
	dictionary/stored_sql \
	dictionary/screens \
	dictionary/display \
	dictionary/conventions \
	dictionary/links \
	admin/installation \
	rights/erp_privileges \
	rights/erp_reads \
	rights/erp_writes \
	audit/trail \
	audit/reports \
	tools/arguments \
	tools/secure_query \
	tools/sessions \
	tools/whoami \
	tools/stock_vocabulary \
	tools/vocabulary \
	tools/stems \
	tools/table_hits \
	tools/list_tables \
	hints/synonyms \
	hints/words \
	hints/columns \
	hints/tables \
	tools/describe_table \
	tools/windows \
	tools/export \
	tools/export_formats \
	tools/odata \
	tools/search_records \
	tools/find \
	tools/record_context \
	tools/record_history \
	tools/window_context \
	tools/functions \
	tools/charts \
	tools/reports \
	tools/run_report \
	tools/published \
	tools/catalogue \
	figures/declare \
	figures/currency \
	figures/invoices \
	figures/open_items \
	figures/payments \
	figures/orders \
	figures/stock \
	figures/ledger \
	figures/margin \
	figures/dimensions \
	figures/measure_arguments \
	figures/measure \
	figures/trial_balance \
	figures/financial_report \
	admin/arguments \
	admin/erp_names \
	admin/erp_sessions \
	admin/role_tables \
	admin/implied_tables \
	admin/logins \
	admin/agent_settings \
	admin/agents \
	admin/people \
	people/portals \
	people/standing \
	people/admission \
	people/sign_ins \
	people/leavers \
	people/console \
	people/clients \
	people/oauth \
	admin/amend_rules \
	admin/inspect \
	admin/checkup \
	figures/definitions \
	drafts/kinds \
	drafts/draft \
	drafts/grants \
	drafts/check \
	drafts/tools \
	drafts/approve \
	rights/privileges
