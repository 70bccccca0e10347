/*
 * alert.c
 *		The alerts' settings, and sending one.
 *
 * An alert is one JSON object, which goes to the server log and to a channel.
 * Whatever its "kind", it has the same members; raise_alert() in
 * schema/audit/alerts.sql writes them too.
 */
#include "postgres.h"

#include "commands/async.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/json.h"

#include "audit/watch/watch.h"

PG_FUNCTION_INFO_V1(aig_send_alert);

int aig_alert_refusals;
int aig_alert_rows;
int aig_alert_stall_seconds;
int aig_alert_expiry_seconds;

static void
define(const char *name, const char *meaning, int *value, int initial,
	   int unit)
{
	DefineCustomIntVariable(name, meaning, "0 turns the alert off.", value,
							initial, 0, INT_MAX, PGC_SIGHUP, unit, NULL, NULL,
							NULL);
}

void
aig_alert_init(void)
{
	define("ai_gateway.alert_refusals",
		   "How many refusals of one caller in 10 minutes raise an alert.",
		   &aig_alert_refusals, 25, 0);
	define("ai_gateway.alert_rows",
		   "How many rows read by one caller in an hour raise an alert.",
		   &aig_alert_rows, 50000, 0);
	define("ai_gateway.alert_journal_stall",
		   "How long a file of the journal may wait before an alert.",
		   &aig_alert_stall_seconds, SECS_PER_MINUTE, GUC_UNIT_S);
	define("ai_gateway.alert_expiry",
		   "How long before an agent expires an alert is raised.",
		   &aig_alert_expiry_seconds, 3 * SECS_PER_DAY, GUC_UNIT_S);
}

void
aig_log_alert(const char *payload)
{
	ereport(LOG, errmsg("ai_gateway alert: %s", payload), errhidestmt(true),
			errhidecontext(true));
}

static void
send_alert(const char *payload)
{
	aig_log_alert(payload);
	Async_Notify(ALERT_CHANNEL, payload);
}

/* For a call that a rate or a budget refused. */
void
aig_raise_limit_alert(const AuditRow *row)
{
	char *agent = TextDatumGetCString(row->values[AUDIT_AGENT]);
	char *message = TextDatumGetCString(row->values[AUDIT_ERROR_MESSAGE]);
	int64 calls = DatumGetInt64(row->values[AUDIT_CALLS]);
	StringInfoData payload;

	initStringInfo(&payload);
	appendStringInfoString(&payload, "{\"agent\":");
	escape_json(&payload, agent);
	appendStringInfoString(&payload, ",\"message\":");
	escape_json(&payload, message);
	appendStringInfo(&payload,
					 ",\"calls\":" INT64_FORMAT
					 ",\"audit_id\":\"%s\",\"kind\":\"limit\"}",
					 calls,
					 DatumGetCString(DirectFunctionCall1(
						 uuid_out, row->values[AUDIT_UUID])));
	send_alert(payload.data);
}

/* send_alert(payload text) */
Datum
aig_send_alert(PG_FUNCTION_ARGS)
{
	send_alert(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	PG_RETURN_VOID();
}
