# Nothing discards the audit trail without being told to.
use strict;
use warnings;

use Gateway;
use Test::More;

my $node = Gateway->start_erp('drop');
my $refusal = qr/ERROR:  this would discard the audit trail.*discard_audit/s;
my $discard = 'SET ai_gateway.discard_audit = on';

sub entries
{
	return $node->json('SELECT verify_audit()')->{entries};
}

is($node->complaint('DROP EXTENSION ai_gateway'),
	'', 'an extension that was never used is dropped');

$node->sql(
	'CREATE ROLE keeper SUPERUSER; SET ROLE keeper; CREATE EXTENSION ai_gateway'
);
$node->add_agent('bot', 102);
$node->query('bot', 'SELECT 1');
is(entries(), 2, 'a trail');

like($node->complaint($_), $refusal, $_)
  for (
	'DROP EXTENSION ai_gateway',
	'DROP EXTENSION IF EXISTS ai_gateway CASCADE',
	'DROP SCHEMA ai_gateway CASCADE',
	'DROP OWNED BY keeper',
	'DROP EXTENSION plpgsql CASCADE',
	'DO $$ BEGIN DROP EXTENSION ai_gateway; END $$',
	'SET session_replication_role = replica; DROP EXTENSION ai_gateway',
	'BEGIN; ALTER EXTENSION ai_gateway DROP TABLE audit_chain; DROP TABLE audit_chain',
	'TRUNCATE aig_queryaudit',
	'TRUNCATE audit_chain'
  );
is($node->complaint($_), '', $_)
  for (
	'VACUUM FULL aig_queryaudit, audit_chain',
	'REINDEX TABLE CONCURRENTLY aig_queryaudit',
	'CREATE TABLE public.aig_queryaudit AS TABLE aig_queryaudit; DROP TABLE public.aig_queryaudit',
	'BEGIN; SET LOCAL client_min_messages = error; DROP SCHEMA adempiere CASCADE; ROLLBACK'
  );
like(
	($node->as('bot', $discard))[1],
	qr/permission denied to set/,
	'the setting is for superusers'
);
is(entries(), 2, 'the trail is whole');

# Without a worker, calls that were rolled back are only in the journal.
sub restart_with_workers
{
	my ($count) = @_;

	$node->append_conf('postgresql.conf', "max_worker_processes = $count");
	$node->restart;
	return;
}

my $rolled_back = "BEGIN; SELECT ai_secure_query('SELECT 2'); ROLLBACK";

restart_with_workers(0);
$node->as('bot', $rolled_back);
like(
	$node->complaint(
		'BEGIN; DELETE FROM aig_queryaudit; DELETE FROM audit_chain; DROP EXTENSION ai_gateway'
	),
	$refusal,
	'the journal counts as the trail'
);
$node->sql("$discard; BEGIN; DROP EXTENSION ai_gateway; ROLLBACK");
$node->sql(
	"$discard; BEGIN; SAVEPOINT s; DROP EXTENSION ai_gateway; ROLLBACK TO s; COMMIT"
);
restart_with_workers(8);
is(entries(), 3, 'a drop that is rolled back leaves the journal alone');

restart_with_workers(0);
$node->as('bot', $rolled_back);
$node->sql(
	"$discard; DROP EXTENSION ai_gateway; CREATE EXTENSION ai_gateway");
ok($node->log_contains(qr/role ".+" discards table "aig_queryaudit"/),
	'told to, it is dropped, and the log says by whom');
restart_with_workers(8);
is(entries(), 0, 'the old journal does not enter a new installation');
is(scalar(() = glob $node->data_dir . '/ai_gateway/journal/*/*.orphan.*'),
	1, 'but is kept');

# Removal, as docs/operations.md has it.
$node->add_agent('second', 102);
$node->sql(<<'SQL');
DROP OWNED BY bot;
DROP ROLE bot;
SELECT ai_gateway.drop_agent(name) FROM ai_gateway.agent;
SET ai_gateway.discard_audit = on;
DROP SCHEMA ai_gateway CASCADE;
DROP OWNED BY ai_gateway_keeper, ai_gateway_tool, ai_gateway_writer;
DROP ROLE ai_gateway_admin, ai_gateway_approver, ai_gateway_auditor,
	ai_gateway_keeper, ai_gateway_reader, ai_gateway_tool, ai_gateway_writer;
SQL
is(
	$node->sql(
		"SELECT count(*) FROM pg_roles WHERE rolname ~ '^ai_|^second'"),
	0,
	'removal leaves no role'
);

done_testing();
