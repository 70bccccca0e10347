-- An update replaces the code whole.  The old code stands aside until the new
-- has taken its place in the public functions and views; then drop_old.sql
-- drops it.
ALTER SCHEMA ai_gateway_internal RENAME TO ai_gateway_old;
