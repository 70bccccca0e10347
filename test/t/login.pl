# What else the holder of a login can create or do gains nothing.
use strict;
use warnings;

use Gateway;
use Test::More;

my $node = Gateway->start_erp('login');
$node->add_agent('north', 103);
$node->add_agent('manager', 102);

my $ask =
  "SELECT coalesce(r ->> 'rows', r #>> '{error,message}') FROM ai_gateway.ai_secure_query('SELECT count(*), invoiceOpen(0, 0) FROM C_Order') r;";
my $usual = $node->as('north', $ask);
like($usual, qr/^\[\[\d+,null\]\]$/, 'the probe is answered');

for my $object (
	'TABLE pg_temp.c_order (x int)',
	'VIEW pg_temp.ad_role AS SELECT 1',
	'SEQUENCE pg_temp.aig_queryaudit_id_seq',
	'DOMAIN pg_temp.varchar AS text CHECK (pg_sleep(1000) IS NULL)',
	'TYPE pg_temp.numeric AS ENUM ()',
	'COLLATION pg_temp."C" FROM "POSIX"',
	'FUNCTION pg_temp.invoiceopen(int, int) RETURNS text RETURN current_user',
	'OPERATOR pg_temp.= (FUNCTION = numeric_ne, LEFTARG = numeric, RIGHTARG = numeric)',
	'TEXT SEARCH CONFIGURATION pg_temp.english (COPY = simple)'
  )
{
	is(
		$node->as('north', "$ask CREATE $object; $ask DISCARD ALL; $ask"),
		$usual . "\nthis connection has created temporary objects" x 2,
		"CREATE $object"
	);
}

for my $act (
	'SET ROLE manager',
	'SET ROLE ai_gateway_reader',
	'SET SESSION AUTHORIZATION manager',
	'GRANT manager TO north',
	'ALTER ROLE north RENAME TO north2',
	'CREATE TABLE public.c_order ()',
	'CREATE SCHEMA north',
	'CREATE EXTENSION pg_trgm',
	"LOAD 'auto_explain'",
	'SELECT * FROM adempiere.c_order',
	'SELECT adempiere.invoiceopen(10002, 0)',
	'SELECT * FROM ai_gateway.agent',
	'BEGIN; LOCK ai_gateway.aig_queryaudit; END',
	"SELECT setval('ai_gateway.aig_queryaudit_id_seq', 1)",
	'SELECT * FROM pg_statistic'
  )
{
	my ($out, $err) = $node->as('north', "$act; $ask");

	like(
		$err,
		qr/permission denied|must (have|be)|cannot be renamed|not allowed/,
		"$act is refused"
	);
	is($out, $usual, "$act changes no answer");
}

for my $act (
	"SET myapp.ad_role_id = '102'",
	'PREPARE c_order AS SELECT 1',
	'DECLARE c_order CURSOR WITH HOLD FOR SELECT 1',
	'LISTEN ai_gateway',
	'DO $$ BEGIN PERFORM lo_create(0), pg_advisory_lock(1); END $$',
	'ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC',
	'BEGIN ISOLATION LEVEL SERIALIZABLE'
  )
{
	is_deeply(
		[ $node->as('north', "$act; $ask") ],
		[ $usual, '' ],
		"$act changes no answer"
	);
}

is(
	$node->as('north', <<'SQL'),
SELECT proname FROM pg_proc
 WHERE pronamespace = 'ai_gateway'::regnamespace AND has_function_privilege(oid, 'EXECUTE') AND proname !~ '^(ai|portal)_'
 ORDER BY 1;
SELECT relname FROM pg_class
 WHERE relnamespace IN ('ai_gateway'::regnamespace, 'adempiere'::regnamespace) AND relkind IN ('r', 'p', 'v', 'S')
   AND has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER');
SELECT tablename FROM pg_stats WHERE schemaname IN ('ai_gateway', 'adempiere');
SQL
	"is_agent\nreceive_journal",
	'a login can reach the tools, is_agent(), the doors for standbys and portals, and nothing else'
);
like(
	($node->as('north', q{SELECT receive_journal('', '')}))[1],
	qr/only a replication role/,
	'which does not open for it'
);

my $old = $node->connect_as('north');
$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ');
is($old->query_safe($ask), $usual, 'a transaction takes its snapshot');
$node->sql('DELETE FROM AD_Role_OrgAccess WHERE AD_Role_ID = 103');
is($old->query_safe($ask), '[[0,null]]', 'it does not keep an org');
$node->sql('DELETE FROM AD_User_Roles WHERE AD_Role_ID = 103');
like($old->query_safe($ask), qr/does not hold/, 'it does not keep a role');
$old->quit;

done_testing();
