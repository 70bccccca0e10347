-- The types of public functions.  Users' objects may depend on them, so an update keeps them.

-- A row of checkup().
CREATE TYPE finding AS (severity text, subject text, finding text, remedy text);
