# Calls a minute and the daily budgets: exact across connections, loud, and cheap to refuse.
use strict;
use warnings;

use Gateway;
use IPC::Run;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp('usage');

# The budgets start afresh at midnight.
sleep 120 if (time + 120) % 86400 < 120;

# Eight connections make the call ten times each, and roll back.  Returns the successes.
sub race
{
	my ($login, $sql) = @_;
	my $script = "BEGIN; SELECT ai_secure_query('$sql'); ROLLBACK;\n" x 10;
	my @outputs = ('') x 8;
	my @running = map {
		IPC::Run::start(
			[
				'psql', '-XqAt',
				'-d', $node->connstr('postgres'),
				'-U', $login
			],
			\"$script",
			\$outputs[$_]
		)
	} 0 .. 7;

	$_->finish for @running;
	return grep { /"Success"/ } map { split /\n/ } @outputs;
}

$node->add_agent('hasty', 102, calls_per_minute => 25);
my $listener = $node->background_psql('postgres');
$listener->query_safe('LISTEN ai_gateway');
is(race('hasty', 'SELECT 1'), 25, 'calls a minute');

my $refusal = $node->query('hasty', 'SELECT 1');
is($refusal->{status}, 'PermissionDenied', 'a refusal');
like(
	"$refusal->{error}{retry_after} $refusal->{error}{hint}",
	qr/^([1-6]?\d) Retry in \1 seconds/,
	'says when to retry'
);
$node->sql('SELECT verify_audit()');
like(
	slurp_file($node->logfile),
	qr/ai_gateway alert: \{"agent":"hasty","message":"the limit of 25 calls/,
	'is logged'
);
like(
	$listener->query_safe('SELECT'),
	qr/notification "ai_gateway" with payload "\{"agent":"hasty"/,
	'is notified, though rolled back'
);
$listener->quit;

$node->as('hasty',
	"SELECT count(ai_secure_query(repeat('x', 60000) || n)) FROM generate_series(1, 5000) n"
);
$node->sql('SELECT verify_audit()');
is(
	$node->sql(
		"SELECT calls, refusals FROM audit_by_agent WHERE agent = 'hasty'"),
	'5081|5056',
	'every refusal of a loop is counted'
);
cmp_ok(
	$node->sql(
		"SELECT sum(pg_column_size(a)) FROM aig_queryaudit a WHERE aig_agent = 'hasty'"
	),
	'<', 100_000,
	'in little room'
);

$node->add_agent('wordy', 102);
$node->as('wordy',
	"SELECT count(ai_secure_query('TABLE pg_authid --' || repeat(md5(n::text), 2000))) FROM generate_series(1, 100) n"
);
is(
	$node->sql(
		"SELECT count(*), count(*) FILTER (WHERE length(sql) > 500) FROM audit_refusals WHERE agent = 'wordy'"
	),
	'100|3',
	'long refusals within the rate are cut once they add up'
);

$node->add_agent('lurker', 102, calls_per_minute => 1);
my $lurker = $node->connect_as('lurker');
$lurker->query_safe(
	"BEGIN; SELECT ai_secure_query('SELECT 1'), ai_secure_query('SELECT 2')");
is($node->json('SELECT verify_audit()')->{waiting_files},
	1, 'verify_audit() tells of calls in an open transaction');
my $alerts = sub {
	return
	  scalar(() = slurp_file($node->logfile) =~ /alert: \{"agent":"lurker"/g);
};
is($alerts->(), 1, 'their alerts do not wait');
$lurker->quit;
$node->await('SELECT waiting_files = 0 FROM journal_status()');
is($alerts->(), 1, 'and come once');

$node->add_agent('rows', 102, rows_per_day => 100);
is(race('rows', 'SELECT 1 FROM C_Order LIMIT 7'), 14, 'rows a day');
like(
	$node->query('rows', 'TABLE C_Order LIMIT 3')->{error}{message},
	qr/has 3 rows, and the daily budget has 2 left/,
	'a larger result is refused whole'
);
is($node->call('rows', 'ai_whoami()')->{left}{rows},
	2, 'ai_whoami says what is left');
$node->stop('immediate');
$node->start;
is($node->query('rows', 'TABLE C_Order LIMIT 2')->{row_count},
	2, 'a crash leaves what was left');
like(
	$node->query('rows', 'SELECT 1')->{error}{message},
	qr/budget of 100 rows is spent/,
	'and no more'
);
$node->sql("SELECT alter_agent('rows', rows_per_day => 101)");
is($node->query('rows', 'SELECT 1')->{status},
	'Success', 'a raised budget applies at once');

$node->add_agent('bytes', 102, bytes_per_day => 10_000);
my $bytes = length join '', race('bytes', 'SELECT repeat(chr(120), 500)');
ok($bytes <= 10_000 && $bytes > 9_000, "bytes a day: $bytes");

$node->add_agent('slow', 102, time_per_day => '300 ms');
my $endless =
  'SELECT count(*) FROM C_OrderLine a, C_OrderLine b, C_OrderLine c, C_OrderLine d';
like(
	$node->query('slow', $_)->{error}{message},
	qr/budget of 300 ms of run time is spent/,
	"run time a day: $_"
) for $endless, 'SELECT 1';

done_testing();
