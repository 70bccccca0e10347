/*
 * catalog.h
 *		Knowing what has changed in the system catalogs, and since when.
 */
#ifndef AIG_CATALOG_H
#define AIG_CATALOG_H

#include "nodes/pg_list.h"

extern void aig_catalog_init(void);
extern uint64 aig_catalog_version(void);
extern bool aig_relation_stands(Oid relid, uint64 version);
extern bool aig_relations_stand(const List *relids, uint64 version);
extern Oid aig_find_relation(Oid namespace, const char *name);

#endif /* AIG_CATALOG_H */
