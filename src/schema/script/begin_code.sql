-- From here on, an object goes into the internal schema unless its name says
-- otherwise.  Only the roles as which our code runs can look into that schema.
CREATE SCHEMA ai_gateway_internal;
SET LOCAL search_path = ai_gateway_internal, ai_gateway, pg_temp;
