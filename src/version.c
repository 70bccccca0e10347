/*
 * version.c
 *		Whether the SQL objects in this database are those of this library.
 *
 * One library serves the whole cluster from its start, and each database is
 * updated by a command of its own.  In between, the library would look for
 * tables and functions that are not there, or not as it knows them.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "policy/evidence.h"
#include "version.h"

/* NULL if the extension is not installed. */
static char *
installed_version(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	char *version = NULL;
	bool isnull;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber,
				F_NAMEEQ, CStringGetDatum("ai_gateway"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1,
							  &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
		version = TextDatumGetCString(
			heap_getattr(tuple, Anum_pg_extension_extversion,
						 RelationGetDescr(extensions), &isnull));
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return version;
}

/* An update replaces functions, so a match stands while the catalogs do. */
bool
aig_version_matches(void)
{
	static uint64 matched_at;
	uint64 catalog_version = aig_catalog_version();
	char *version;

	if (matched_at == catalog_version)
		return true;
	version = installed_version();
	if (version == NULL || strcmp(version, AIG_VERSION) != 0)
		return false;
	matched_at = catalog_version;
	return true;
}

void
aig_require_matching_version(void)
{
	char *version;

	if (aig_version_matches())
		return;
	version = installed_version();
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg(
			"the ai_gateway library is version %s, and this database has version %s",
			AIG_VERSION, version ? version : "none"),
		errhint(
			"Ask a superuser to run ALTER EXTENSION ai_gateway UPDATE, or, if the library is the older, to install the newer one and restart PostgreSQL."));
}
