-- Declaring the relations and measures that come with the gateway.  The rows are code, so no dump has them.
--
-- A figure relation is a named SELECT that any query may read as it would a table.  It is kept as text, and so depends
-- on no table of the ERP's.  The query path expands it, and then checks and secures it as the caller's own SQL.
CREATE TABLE figure_relation (
	name		text PRIMARY KEY,
	description	text NOT NULL,
	parameter	text,			-- the name of its $1, which is a date
	sql			text NOT NULL
);

CREATE PROCEDURE declare_relation(name text, description text, sql text, parameter text DEFAULT NULL)
LANGUAGE sql AS $$
	INSERT INTO figure_relation VALUES (name, description, parameter, sql)
$$;

-- A measure is a sum.  Each of its sources is a SELECT that gives "amount" and the keys by which it can be split; they
-- go from the coarsest to the finest.  A flow is summed over a range of its column "day", a balance is taken as of the
-- date $1, and a current measure has no date.
CREATE TABLE stock_measure (
	name		text PRIMARY KEY,
	definition	text NOT NULL,
	kind		text NOT NULL CHECK (kind IN ('flow', 'balance', 'current')),
	unit		text NOT NULL CHECK (unit IN ('money', 'quantity')),
	sources		text[] NOT NULL
);

CREATE PROCEDURE declare_measure(name text, definition text, kind text, sources text[], unit text DEFAULT 'money')
LANGUAGE sql AS $$
	INSERT INTO stock_measure VALUES (name, definition, kind, unit, sources)
$$;
