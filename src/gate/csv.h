/*
 * csv.h
 *		A result's rows as CSV.
 */
#ifndef AIG_CSV_H
#define AIG_CSV_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

extern List *aig_move_rows_to_csv(StringInfo result, int start,
								  StringInfo csv);

#endif /* AIG_CSV_H */
