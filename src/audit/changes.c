/*
 * changes.c
 *		The rows of settings that a transaction has changed.
 *
 * A trigger notes each version of a row that goes or comes, and the next
 * administrative act to be audited takes the notes; schema/audit/changes.sql
 * has the rest.  A note lives in the memory of its subtransaction, so it is
 * gone if that rolls back, and at the latest when the transaction ends.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/extension.h"
#include "commands/trigger.h"
#include "lib/ilist.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

typedef struct Note
{
	dlist_node node;
	bool is_listed;
	MemoryContextCallback on_free;
	char *json;
} Note;

static dlist_head notes = DLIST_STATIC_INIT(notes);

PG_FUNCTION_INFO_V1(aig_note_change);
PG_FUNCTION_INFO_V1(aig_take_notes);

static void
unlist(void *arg)
{
	Note *note = arg;

	if (note->is_listed)
		dlist_delete(&note->node);
	note->is_listed = false;
}

static void
add_note(Relation table, HeapTuple tuple, bool is_new)
{
	char *row = TextDatumGetCString(DirectFunctionCall1(
		row_to_json,
		heap_copy_tuple_as_datum(tuple, RelationGetDescr(table))));
	MemoryContext caller = MemoryContextSwitchTo(CurTransactionContext);
	Note *note = palloc(sizeof(Note));

	note->json =
		psprintf("{\"relation\":%u,\"is_new\":%s,\"version\":%s}",
				 RelationGetRelid(table), is_new ? "true" : "false", row);
	MemoryContextSwitchTo(caller);

	note->on_free = (MemoryContextCallback){.func = unlist, .arg = note};
	MemoryContextRegisterResetCallback(CurTransactionContext, &note->on_free);
	note->is_listed = true;
	dlist_push_tail(&notes, &note->node);
}

/* note_change(), a trigger after each row */
Datum
aig_note_change(PG_FUNCTION_ARGS)
{
	TriggerData *trigger = (TriggerData *) fcinfo->context;

	if (!CALLED_AS_TRIGGER(fcinfo) ||
		!TRIGGER_FIRED_FOR_ROW(trigger->tg_event))
		elog(ERROR, "note_change() must be fired for each row");
	if (creating_extension)
		return PointerGetDatum(NULL);

	add_note(trigger->tg_relation, trigger->tg_trigtuple,
			 TRIGGER_FIRED_BY_INSERT(trigger->tg_event));
	if (TRIGGER_FIRED_BY_UPDATE(trigger->tg_event))
		add_note(trigger->tg_relation, trigger->tg_newtuple, true);
	return PointerGetDatum(NULL);
}

/* take_notes(), as an array with the oldest first */
Datum
aig_take_notes(PG_FUNCTION_ARGS)
{
	StringInfoData array;

	initStringInfo(&array);
	while (!dlist_is_empty(&notes))
	{
		Note *note = dlist_head_element(Note, node, &notes);

		appendStringInfo(&array, "%s%s", array.len > 0 ? "," : "", note->json);
		unlist(note);
	}
	PG_RETURN_TEXT_P(cstring_to_text(psprintf("[%s]", array.data)));
}
