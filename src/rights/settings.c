/*
 * settings.c
 *		Taking a call out of the reach of the caller's settings.
 *
 * Whoever holds a login can SET hundreds of things, also at connection time
 * and through ALTER ROLE.  debug_print_plan would show the secured query,
 * work_mem would lift a limit, and TimeZone would move a rule that compares
 * dates.  We do not list the dangerous ones.  Every setting that the caller
 * could have changed goes back to the server's value, unless it is listed as
 * harmless.
 *
 * All changes last until the current GUC nest level ends.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_db_role_setting.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "compat.h"
#include "rights/rights.h"

/* From libpq/auth.h, which would need Kerberos's headers to be installed. */
typedef void (*ClientAuthentication_hook_type)(struct Port *, int);
extern PGDLLIMPORT ClientAuthentication_hook_type ClientAuthentication_hook;

/* The same for every call, whatever the server's own setting. */
static const struct
{
	const char *name;
	const char *value;
} pinned[] = {
	{"search_path", "pg_catalog, pg_temp"},
	{"client_min_messages", "error"},
	{"standard_conforming_strings", "on"},
	{"jit", "off"},			   /* compiling cannot be interrupted */
	{"DateStyle", "ISO, YMD"}, /* 01/02/2024 is an error, not a guess */
	{"IntervalStyle", "postgres"},
	{"extra_float_digits", "1"},
	{"bytea_output", "hex"},
};

/* These concern the connection or its transactions, not what a query does. */
static const char *const harmless[] = {
	"application_name",
	"client_connection_check_interval",
	"client_encoding",
	"default_transaction_deferrable",
	"default_transaction_isolation",
	"default_transaction_read_only",
	"idle_in_transaction_session_timeout",
	"idle_session_timeout",
	"lock_timeout",
	"statement_timeout",
	"synchronous_commit",
	"tcp_keepalives_count",
	"tcp_keepalives_idle",
	"tcp_keepalives_interval",
	"tcp_user_timeout",
	"temp_buffers",
	"transaction_timeout",
};

/* A NULL value means the setting's reset value. */
void
aig_set(const char *name, const char *value)
{
	set_config_option(name, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE,
					  true, ERROR, false);
}

static bool
is_callers_source(GucSource source)
{
	return source > PGC_S_DATABASE && source != PGC_S_OVERRIDE;
}

static bool
is_callers_choice(const struct config_generic *setting)
{
	if (!is_callers_source(setting->source) ||
		setting->context != PGC_USERSET || (setting->flags & GUC_NO_RESET_ALL))
		return false;

	/* A superuser's SET, as before SET SESSION AUTHORIZATION. */
	if (setting->source == PGC_S_SESSION && setting->scontext == PGC_SUSET &&
		strcmp(setting->name, "TimeZone") != 0)
		return false;

	for (size_t i = 0; i < lengthof(harmless); i++)
		if (strcmp(setting->name, harmless[i]) == 0)
			return false;
	for (size_t i = 0; i < lengthof(pinned); i++)
		if (strcmp(setting->name, pinned[i].name) == 0)
			return false;
	return true;
}

/*
 * The ERP's times have no zone, so "today" must be the same day for every
 * client.  A zone from the client or from ALTER ROLE leaves no trace of the one
 * that it displaced.  So we note the server's before the client is heard.
 */
static char server_zone[TZ_STRLEN_MAX + 1];
static ClientAuthentication_hook_type next_authentication;

static void
note_server_zone(void)
{
	strlcpy(server_zone, GetConfigOption("TimeZone", false, false),
			sizeof(server_zone));
}

static void
on_authentication(struct Port *port, int status)
{
	note_server_zone();
	if (next_authentication != NULL)
		next_authentication(port, status);
}

void
aig_settings_init(void)
{
	note_server_zone();
	next_authentication = ClientAuthentication_hook;
	ClientAuthentication_hook = on_authentication;
}

/* That of ALTER DATABASE, or for InvalidOid of ALTER ROLE ALL; or NULL. */
static char *
stored_zone(Oid database)
{
	static const char prefix[] = "TimeZone=";
	Relation rel = table_open(DbRoleSettingRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	Datum config = 0;
	bool isnull = true;
	Datum *entries = NULL;
	int count = 0;
	char *zone = NULL;

	ScanKeyInit(&keys[0], Anum_pg_db_role_setting_setdatabase,
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(database));
	ScanKeyInit(&keys[1], Anum_pg_db_role_setting_setrole,
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(InvalidOid));
	scan = systable_beginscan(rel, DbRoleSettingDatidRolidIndexId, true, NULL,
							  lengthof(keys), keys);
	if (HeapTupleIsValid(tuple = systable_getnext(scan)))
		config = heap_getattr(tuple, Anum_pg_db_role_setting_setconfig,
							  RelationGetDescr(rel), &isnull);
	if (!isnull)
		deconstruct_array(DatumGetArrayTypeP(config), TEXTOID, -1, false,
						  TYPALIGN_INT, &entries, NULL, &count);
	for (int i = 0; i < count; i++)
	{
		char *entry = TextDatumGetCString(entries[i]);

		if (pg_strncasecmp(entry, prefix, strlen(prefix)) == 0)
			zone = entry + strlen(prefix);
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
	return zone;
}

static const char *
database_zone(void)
{
	const char *zone = stored_zone(MyDatabaseId);

	if (zone == NULL)
		zone = stored_zone(InvalidOid);
	return zone != NULL ? zone : server_zone;
}

/* What to use where the caller has displaced the reset value too. */
static const char *
default_value(struct config_generic *setting)
{
	const char *text;

	if (strcmp(setting->name, "TimeZone") == 0)
		return database_zone();
	if (strcmp(setting->name, "timezone_abbreviations") == 0)
		return "Default";

	switch (setting->vartype)
	{
		case PGC_BOOL:
			return ((struct config_bool *) setting)->boot_val ? "on" : "off";
		case PGC_INT:
			return psprintf("%d", ((struct config_int *) setting)->boot_val);
		case PGC_REAL:
			return psprintf("%g", ((struct config_real *) setting)->boot_val);
		case PGC_ENUM:
			return config_enum_lookup_by_value(
				(struct config_enum *) setting,
				((struct config_enum *) setting)->boot_val);
		default:
			text = ((struct config_string *) setting)->boot_val;
			return text != NULL ? text : "";
	}
}

static void
take_back(struct config_generic *setting)
{
	aig_set(setting->name, is_callers_source(setting->reset_source)
							   ? default_value(setting)
							   : NULL);
}

PG_FUNCTION_INFO_V1(aig_use_database_zone);

/* use_database_zone() RETURNS void */
Datum
aig_use_database_zone(PG_FUNCTION_ARGS)
{
	int count;
	struct config_generic **settings = compat_settings(&count);

	for (int i = 0; i < count; i++)
		if (strcmp(settings[i]->name, "TimeZone") == 0 &&
			is_callers_choice(settings[i]))
			take_back(settings[i]);
	PG_RETURN_VOID();
}

void
aig_pin_settings(void)
{
	struct config_generic **settings;
	int count;

	for (size_t i = 0; i < lengthof(pinned); i++)
		if (strcmp(GetConfigOption(pinned[i].name, false, false),
				   pinned[i].value) != 0)
			aig_set(pinned[i].name, pinned[i].value);

	settings = compat_settings(&count);
	for (int i = 0; i < count; i++)
		if (is_callers_choice(settings[i]))
			take_back(settings[i]);
}
