# The time limit holds for code that never checks for interrupts.  Left alone,
# most queries here run for minutes or hours.
use strict;
use warnings;

use Gateway qw(literal);
use JSON::PP qw(decode_json);
use Test::More;
use Time::HiRes qw(time);

# The promise is 2 s; the rest is for a busy machine.
my $margin = 15;

my $node = Gateway->start_erp('main');
$node->add_agent('hasty', '102', timeout => '300 ms');
$node->add_agent('patient', '102', timeout => '1 h');

my $translation = q{translate(repeat('a', 999999), repeat('b', 999999), '')};
my $divisions = join ' + ', ('x / y') x 2000;
my $numbers =
  q{CAST(repeat('9', 131000) AS numeric) x, CAST(repeat('7', 81000) AS numeric) y};
my $long_numbers = 'array_fill(1e131071, ARRAY[999999])';
my %endless = (
	'many calls for one row' =>
	  "SELECT $divisions FROM (SELECT * FROM $numbers OFFSET 0) t",
	'one call, folded by the planner' => "SELECT $translation",
	'one call, lifted from a condition' =>
	  "SELECT 1 FROM C_BPartner WHERE Name = $translation",
	'one call on a column' =>
	  q{SELECT btrim(repeat('a', 999999) || Name, repeat('b', 999999) || 'a') FROM C_BPartner},
	'ANY, in the C library' =>
	  q{SELECT repeat('a', 9999999) < ANY (array_fill('a'::text, ARRAY[999999]))},
	'ANY, on padding' =>
	  q{SELECT rpad('a', 999999)::bpchar = ANY (array_fill('b'::bpchar, ARRAY[999999]))},
	'numbers that are long to print' =>
	  "SELECT to_jsonb($long_numbers) IS NULL",
	'LIKE' =>
	  q{SELECT repeat('a', 999999) LIKE '%' || repeat('a', 500000) || 'b'},
	'a search' =>
	  q{SELECT position(repeat('0', 999999)::varbit || B'1' IN repeat('0', 9999999)::varbit)},
	'arrays' =>
	  'SELECT array_fill(1, ARRAY[999999]) && array_fill(2, ARRAY[999999])',
	'normalize' => q{SELECT normalize('a' || repeat(U&'\0301\0316', 500000))},
	'a JSON path' =>
	  q{SELECT ('[' || repeat('1,', 200000) || '1]')::jsonb @@ '$[*] < $[*]'},
	'an input function' =>
	  q{SELECT (repeat('a|', 900000) || 'a')::tsquery IS NULL},
	'the result' => "SELECT $long_numbers",
);

sub call_of
{
	my ($sql) = @_;
	return 'SELECT ai_secure_query(' . literal($sql) . ')';
}

sub audited
{
	my ($condition) = @_;
	return $node->sql(
		"SELECT AIG_ErrorCode, AIG_ErrorMessage FROM AIG_QueryAudit WHERE $condition"
	);
}

my $connection = $node->connect_as('hasty');

sub is_stopped
{
	my ($call, $name) = @_;
	my $start = time;
	my $result = decode_json($connection->query_safe($call));

	cmp_ok(time - $start, '<', $margin, "$name: ends");
	is(
		audited("AIG_QueryAudit_UU = '$result->{audit_id}'"),
		'57014|the call ran longer than the time limit of 300 ms',
		"$name: is audited"
	);
	return;
}

is_stopped(call_of($endless{$_}), $_) for sort keys %endless;

$node->sql("SELECT publish_query('slow', 'Takes hours.', "
	  . literal("SELECT $translation")
	  . ')');
is_stopped(q{SELECT ai_call_tool('ai_query_slow')}, 'a published query');

my $body = literal("BEGIN RETURN to_json($translation); END");
$node->sql(<<"SQL");
SELECT format('CREATE OR REPLACE FUNCTION %s(%s) RETURNS json LANGUAGE plpgsql STABLE AS %L',
			  oid::regproc, pg_get_function_arguments(oid), $body)
  FROM pg_proc WHERE proname = 'tool_health' \\gexec
SQL
is_stopped('SELECT ai_health()', 'a tool written in SQL');

$node->sql("SELECT alter_agent('hasty', timeout => '1 min')");
my $session = $node->call('hasty', 'ai_open_session()')->{session};
$node->sql("SELECT alter_agent('hasty', timeout => '300 ms')");
$node->await(
	"SELECT count(*) > 0 FROM AD_Session WHERE Created > now() - interval '1 h'"
);
my $migration = $node->background_psql('postgres');
$migration->query_safe('BEGIN; LOCK AD_Session');
is_stopped(
	"SELECT ai_whoami(session => '$session')",
	'a wait for a lock, while the caller is identified'
);
$migration->quit;

subtest 'parallel workers' => sub {
	my $workers =
	  "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker'";
	my $offset = -s $node->logfile;

	$node->sql("ALTER DATABASE postgres SET $_")
	  for 'parallel_setup_cost = 0', 'parallel_tuple_cost = 0',
	  'min_parallel_table_scan_size = 0', 'min_parallel_index_scan_size = 0',
	  'parallel_leader_participation = off';
	my $patient = $node->connect_as('patient');
	$patient->query_until(
		qr/started/,
		"\\echo started\n"
		  . call_of(
			q{SELECT max(translate(repeat('a', 999999) || Line, repeat('b', 999999), '')) FROM C_OrderLine}
		  )
		  . ";\n"
	);
	$node->await("SELECT ($workers) > 0");
	sleep 1;
	$node->sql(
		"SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'patient' AND leader_pid IS NULL"
	);
	$node->await("SELECT ($workers) = 0");
	ok($node->wait_for_log(qr/canceling statement due to user/, $offset),
		'end with their leader\'s call');
	$patient->quit;
	$node->sql('ALTER DATABASE postgres RESET ALL');
	$node->sql(
		'ALTER DATABASE postgres SET search_path = ai_gateway, adempiere');
};

for my $stop ('pg_cancel_backend(pid)', 'pg_terminate_backend(pid)',
	"revoke_agent('patient')")
{
	my $patient = $node->connect_as('patient');
	my $running =
	  "FROM pg_stat_activity WHERE usename = 'patient' AND state = 'active'";

	$patient->query_until(qr/started/,
		"\\echo started\n" . call_of("SELECT $translation") . ";\n");
	$node->await(
		"SELECT count(*) = 1 $running AND query_start < now() - interval '0.5 s'"
	);
	my $start = time;
	$node->sql("SELECT $stop $running");
	$node->await("SELECT count(*) = 0 $running");
	cmp_ok(time - $start, '<', $margin, "$stop ends a call");
	$patient->{run}->kill_kill;
}

subtest 'stops at random moments leave the connection sound' => sub {
	my @queries = @endless{ sort keys %endless };
	my $sound = 'SELECT count(*), sum(GrandTotal) FROM C_Order';
	my $rows = $node->query('hasty', $sound)->{rows};
	my %codes;

	srand 1;
	for (1 .. $ENV{TIME_LIMIT_STOPS} // 30)
	{
		$node->sql(sprintf "SELECT alter_agent('hasty', timeout => '%d ms')",
			100 + rand 60)
		  if $_ % 5 == 1;
		my $result =
		  $connection->query_safe(call_of($queries[ rand @queries ]));
		$codes{ decode_json($result)->{error}{code} }++;
	}
	is_deeply([ keys %codes ], ['57014'], 'each call met the limit');
	$node->sql("SELECT alter_agent('hasty', timeout => '1 min')");
	is_deeply(decode_json($connection->query_safe(call_of($sound)))->{rows},
		$rows, 'the connection answers');
};

# As by VACUUM FULL.  The statement's own timeout would end a call that waited.
subtest 'a locked audit table holds up no call' => sub {
	my $holder = $node->background_psql('postgres');

	$holder->query_safe('BEGIN; LOCK aig_queryaudit');
	my $result = $node->as('hasty',
		"SET statement_timeout = '20s'; SELECT ai_secure_query('SELECT 1') ->> 'audit_id'"
	);
	$holder->quit;
	like($result, qr/^[-0-9a-f]{36}$/, 'it is answered');
	$node->sql('SELECT verify_audit()');
	is(
		$node->sql(
			"SELECT aig_querystatus FROM aig_queryaudit WHERE aig_queryaudit_uu::text = '$result'"
		),
		'Success',
		'and its row comes from the journal'
	);
};

$connection->quit;
unlike(
	PostgreSQL::Test::Utils::slurp_file($node->logfile),
	qr/terminated by signal|reinitializing|WARNING|PANIC/,
	'nothing crashed or leaked'
);

done_testing();
