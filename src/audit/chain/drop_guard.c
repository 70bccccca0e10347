/*
 * drop_guard.c
 *		Refusing to discard the audit trail by accident.
 *
 * DROP EXTENSION is only one way to lose the audit's tables: DROP SCHEMA, DROP
 * OWNED and a restore with --clean reach them through dependencies.  So the
 * guard watches the tables themselves.  It is an object access hook, since an
 * event trigger would be among the things being dropped.
 *
 * It stops mistakes, not superusers, and DROP DATABASE does not call it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "audit/internal.h"

static object_access_hook_type next_object_access;
static bool discard_audit;

/* The table that this transaction has dropped, and the journal it had then. */
static Oid dropped_table;
static List *dropped_files;

static bool
holds_trail(Oid relid)
{
	char *name = get_rel_name(relid);

	return name != NULL &&
		   (strcmp(name, "aig_queryaudit") == 0 ||
			strcmp(name, "audit_chain") == 0) &&
		   strcmp(get_namespace_name(get_rel_namespace(relid)), AIG_SCHEMA) ==
			   0;
}

static bool
has_rows(Oid relid)
{
	OwnTable *table = aig_open_table(get_rel_name(relid), AccessShareLock);
	bool found = aig_find_any(table);

	aig_close_table(table);
	return found;
}

/*
 * A journal that outlived its table would be replayed into the next one, where
 * its rows would take the numbers of those that a restore is about to bring.
 */
static void
set_journal_aside(XactEvent event, void *arg)
{
	List *files = dropped_files;
	ListCell *cell;

	dropped_files = NIL;
	if (event != XACT_EVENT_PRE_COMMIT || files == NIL ||
		SearchSysCacheExists1(RELOID, ObjectIdGetDatum(dropped_table)))
		return;
	foreach(cell, files)
		aig_set_aside(aig_journal_path(MyDatabaseId, strVal(lfirst(cell))),
					  "the extension has been dropped");
}

static void
note_journal(Oid relid)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	dropped_table = relid;
	dropped_files = aig_claim_journal_files(aig_journal_files(MyDatabaseId));
	MemoryContextSwitchTo(caller);
}

static void
guard_trail(ObjectAccessType access, Oid class, Oid relid, int column,
			void *arg)
{
	if (next_object_access != NULL)
		next_object_access(access, class, relid, column, arg);

	if ((access != OAT_DROP && access != OAT_TRUNCATE) ||
		class != RelationRelationId || column != 0 || !holds_trail(relid) ||
		(!has_rows(relid) && aig_journal_files(MyDatabaseId) == NIL))
		return;

	if (!discard_audit)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this would discard the audit trail of ai_gateway"),
			errhint(
				"Save it with pg_dump. Then run SET ai_gateway.discard_audit = on, and repeat the command."));
	ereport(LOG, errmsg("role \"%s\" discards table \"%s\" of the audit trail",
						GetUserNameFromId(GetSessionUserId(), false),
						get_rel_name(relid)));
	if (access == OAT_DROP)
		note_journal(relid);
}

void
aig_drop_guard_init(void)
{
	DefineCustomBoolVariable(
		"ai_gateway.discard_audit",
		"Allows commands that drop or truncate the audit trail.", NULL,
		&discard_audit, false, PGC_SUSET, 0, NULL, NULL, NULL);

	next_object_access = object_access_hook;
	object_access_hook = guard_trail;
	RegisterXactCallback(set_journal_aside, NULL);
}
