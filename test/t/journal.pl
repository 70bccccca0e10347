# However a call's transaction ends, the audit has exactly one row for it.
use strict;
use warnings;

use Gateway qw(literal);
use Test::More;

my $node = Gateway->start_erp(
	'journal',
	'restart_after_crash = on',
	'max_prepared_transactions = 1'
);
$node->add_agent('bot', 102, timeout => '3 min');

my $slow =
  'SELECT count(*) FROM C_OrderLine a, C_OrderLine b, C_OrderLine c, C_OrderLine d';

sub call_for
{
	my ($purpose, $sql) = @_;
	return
		'ai_secure_query('
	  . literal($sql // 'SELECT 1')
	  . ", purpose => '$purpose')";
}

sub audited_as
{
	my ($purpose, $expected) = @_;

	$node->await(
		"SELECT count(*) > 0 FROM aig_queryaudit WHERE aig_querypurpose = '$purpose'"
	);
	$node->sql('SELECT verify_audit()');
	return is(
		$node->sql(
			"SELECT aig_querystatus, aig_errorcode, aig_rolledback FROM aig_queryaudit WHERE aig_querypurpose = '$purpose'"
		),
		$expected,
		$purpose
	);
}

# Returns the connection and its server process.
sub start_slow_call
{
	my ($purpose) = @_;
	my $connection = $node->connect_as('bot');

	$connection->query_until(qr/started/,
		"\\echo started\nSELECT " . call_for($purpose, $slow) . ";\n");
	return ($connection, $node->await_running_call('bot'));
}

my %scripts = (
	'commit' => [ 'SELECT %s', 'Success||f' ],
	'rollback' => [ 'BEGIN; SELECT %s; ROLLBACK', 'Success||t' ],
	'savepoint' => [
		'BEGIN; SAVEPOINT s; SELECT %s; ROLLBACK TO s; COMMIT', 'Success||t'
	],
	'outer error' => [ 'SELECT %s::text::int', 'Success||t' ],
	'caught error' => [
		'DO $$ BEGIN PERFORM %s::text::int; EXCEPTION WHEN OTHERS THEN END $$',
		'Success||t'
	],
	'read only' => [ 'BEGIN READ ONLY; SELECT %s; COMMIT', 'Success||t' ],
	'prepared' => [
		"BEGIN; SELECT %s; PREPARE TRANSACTION 'p'; SELECT pg_sleep(1); COMMIT PREPARED 'p'",
		'Success||f'
	],
	'disconnect' => [ 'BEGIN; SELECT %s', 'Success||t' ]
);
for my $purpose (sort keys %scripts)
{
	my ($script, $expected) = @{ $scripts{$purpose} };

	$node->as('bot', sprintf $script, call_for($purpose));
	audited_as($purpose, $expected);
}

$node->as('bot',
	'SET statement_timeout = 300; SELECT '
	  . call_for('statement_timeout', $slow));
audited_as('statement_timeout', 'Error|57014|t');

my ($connection, $pid) = start_slow_call('cancel');
$node->sql("SELECT pg_cancel_backend($pid)");
audited_as('cancel', 'Error|57014|t');
$connection->quit;

($connection, $pid) = start_slow_call('terminate');
$node->sql("SELECT pg_terminate_backend($pid)");
audited_as('terminate', 'Error|08006|t');
$connection->{run}->kill_kill;

my $open = $node->connect_as('bot');
$open->query_safe('BEGIN; SELECT ' . call_for('open at kill -9'));
($connection, $pid) = start_slow_call('kill -9');
$node->crash($pid);
audited_as('kill -9', 'Error|08006|t');
audited_as('open at kill -9', 'Success||t');
$_->{run}->kill_kill for $open, $connection;

$open = $node->connect_as('bot');
$open->query_safe(
	'SET synchronous_commit = off; SELECT ' . call_for('unflushed commit'));
$open->query_safe('BEGIN; SELECT ' . call_for('open at immediate stop'));
$node->stop('immediate');
$open->{run}->kill_kill;
$node->start;
audited_as('open at immediate stop', 'Success||t');
is(
	$node->sql(
		"SELECT count(*) FROM aig_queryaudit WHERE aig_querypurpose = 'unflushed commit'"
	),
	1,
	'an unflushed commit'
);

$open = $node->connect_as('bot');
$open->query_safe('BEGIN; SELECT ' . call_for('held open'));
$node->as('bot',
	'BEGIN; SELECT ' . call_for('behind an open transaction') . '; ROLLBACK');
audited_as('behind an open transaction', 'Success||t');
is(
	$node->sql(
		"SELECT subject FROM checkup(stalled_after => '0') WHERE finding ~ 'stalled'"
	),
	'journal',
	'the check-up sees a file that waits'
);

unlike(
	PostgreSQL::Test::Utils::slurp_file($node->logfile),
	qr/lock timeout/,
	'the worker does not wait for it'
);

# A base backup copies the journal, and its server must not insert twice.
$node->backup('copy');
$open->query_safe('COMMIT');
$open->quit;
audited_as('held open', 'Success||f');
my $copy = Gateway->new('copy');
$copy->init_from_backup($node, 'copy');
$copy->start;
ok($copy->json('SELECT verify_audit()')->{ok}, 'a base backup verifies');
is(
	$copy->sql(
		'SELECT count(*) = count(DISTINCT aig_querypurpose) FROM aig_queryaudit WHERE aig_querypurpose IS NOT NULL'
	),
	't',
	'it has no call twice'
);
$copy->stop;

$node->await(
	"SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'ai_gateway worker'"
);
is($node->sql('SELECT waiting_files FROM journal_status()'),
	0, 'the worker drains the journal, and leaves');

$node->as('bot', 'SELECT ' . call_for('before a copy'));
is($node->psql('template1', 'CREATE DATABASE copy TEMPLATE postgres'),
	0, 'so the database can serve as a template');

# A file size limit of nothing fails each write as a full disk does.
$open = $node->connect_as('bot');
$pid =
  $open->query_safe('SET synchronous_commit = off; SELECT pg_backend_pid()');
system('prlimit', "--pid=$pid", '--fsize=0:') == 0 or die 'prlimit failed';
like(
	$open->query_safe(
		'BEGIN READ ONLY; SELECT ' . call_for('full') . '; END'
	),
	qr/^\{"status":"Error".*the audit journal cannot be written/,
	'with no room for the journal, a call is refused'
);
system('prlimit', "--pid=$pid", '--fsize=unlimited:') == 0
  or die 'prlimit failed';
like($open->query_safe('SELECT ' . call_for('room again')),
	qr/"Success"/, 'with room, calls resume');
$open->quit;

ok($node->json('SELECT verify_audit()')->{ok}, 'the chain is sound');
done_testing();
