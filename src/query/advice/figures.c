/*
 * figures.c
 *		Leading from a table to the figure tools that add it up properly.
 *
 * A part of the name is enough to go by: the ERP names a document's lines, its
 * taxes and its views after the document.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "query/advice/advice.h"

PG_FUNCTION_INFO_V1(aig_figure_hint_sql);

static const struct
{
	const char *name_part;
	const char *hint;
} figures[] = {
	{"rv_openitem",
	 "ai_measure has receivables and payables as of any date, by aging too."},
	{"c_invoice",
	 "ai_measure has sales, purchases, their tax, receivables and payables."},
	{"c_allocation",
	 "ai_measure has receivables and payables as of any date, by aging too."},
	{"c_payment", "ai_measure has receipts and payments."},
	{"rv_payment", "ai_measure has receipts and payments."},
	{"c_order", "ai_measure has open_sales_orders and open_purchase_orders."},
	{"rv_order", "ai_measure has open_sales_orders and open_purchase_orders."},
	{"m_match", "ai_measure has received_not_invoiced."},
	{"_storage",
	 "ai_measure has stock_on_hand, stock_available and stock_value."},
	{"fact_acct",
	 "ai_trial_balance, ai_financial_report and ai_measure have the ledger's figures."},
};

/* A sentence, or NULL if no figure is made from the table. */
const char *
aig_figure_hint(const char *table)
{
	char *name = asc_tolower(table, strlen(table));

	if (strcmp(name, "c_paymentterm") == 0)
		return NULL;
	for (size_t i = 0; i < lengthof(figures); i++)
		if (strstr(name, figures[i].name_part) != NULL)
			return figures[i].hint;
	return NULL;
}

/* The hint, followed by the table's if it has one. */
char *
aig_with_figure_hint(char *hint, const char *table)
{
	const char *figure = table != NULL ? aig_figure_hint(table) : NULL;

	return figure != NULL ? psprintf("%s %s", hint, figure) : hint;
}

/* figure_hint(table_name text) RETURNS text */
Datum
aig_figure_hint_sql(PG_FUNCTION_ARGS)
{
	const char *hint = aig_figure_hint(text_to_cstring(PG_GETARG_TEXT_PP(0)));

	if (hint == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(hint));
}
