# 32 clients, killed at random, lose no audit row and double none.
use strict;
use warnings;

use Gateway;
use IPC::Run;
use Test::More;
use Time::HiRes qw(sleep);

my $clients = 32;
my $node = Gateway->start_erp(
	'crashes',
	'restart_after_crash = on',
	'max_connections = 60',
	'synchronous_commit = off'
);
$node->add_agent('bot', 102);

my $call =
  "SELECT ai_secure_query('SELECT count(*) FROM C_Order') ->> 'audit_id';";
my $script = join "\n",
  (
	$call,
	"BEGIN; $call ROLLBACK;",
	"BEGIN; $call SAVEPOINT s; $call ROLLBACK TO s; COMMIT;",
	"BEGIN READ ONLY; $call END;"
  ) x 2000;
my $script_file = $node->basedir . '/client.sql';
PostgreSQL::Test::Utils::append_to_file($script_file, $script);

sub one_of
{
	my ($kind) = @_;
	my $query =
	  "FROM pg_stat_activity WHERE backend_type = '$kind' AND pid <> pg_backend_pid()";

	$node->await("SELECT count(*) > 0 $query");
	return $node->sql("SELECT pid $query ORDER BY random() LIMIT 1");
}

my @disasters = (
	sub { $node->crash(one_of('client backend')) },
	sub {
		$node->crash(one_of('ai_gateway worker')
			  || one_of('ai_gateway launcher'));
	},
	sub { $node->stop('immediate'); $node->start },
	sub {
		$node->sql(
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'bot' OR backend_type = 'ai_gateway worker'"
		);
	}
);

my $delivered = '';
for my $disaster ((@disasters) x 2)
{
	my @outputs = ('') x $clients;
	my @running = map {
		IPC::Run::start(
			[
				'psql', '-XqAt', '-d', $node->connstr('postgres'),
				'-U', 'bot', '-f', $script_file
			],
			'>',
			\$outputs[$_],
			'2>',
			'/dev/null'
		)
	} 0 .. $clients - 1;

	$node->await(
		"SELECT count(*) = $clients FROM pg_stat_activity WHERE usename = 'bot'"
	);
	sleep rand 1;
	$disaster->();
	$_->finish for @running;
	$delivered .= join '', @outputs;
}

$node->await('SELECT waiting_files = 0 FROM journal_status()');
$node->sql(
	"CREATE TABLE public.delivered (id uuid); COPY public.delivered FROM stdin;\n$delivered\\.\n"
);
cmp_ok($node->sql('SELECT count(*) FROM public.delivered'),
	'>', 1000, 'many results reached their clients');
is(
	$node->sql(
		"SELECT count(*) FROM public.delivered LEFT JOIN aig_queryaudit ON aig_queryaudit_uu = id WHERE aig_querystatus IS DISTINCT FROM 'Success'"
	),
	0,
	'each has its row'
);
is(
	$node->sql(
		'SELECT count(*) - count(DISTINCT aig_queryaudit_uu) FROM aig_queryaudit'
	),
	0,
	'no call has two'
);

my $chain = $node->json('SELECT verify_audit()');
ok($chain->{ok}, 'the chain is sound');
is(
	$chain->{entries},
	$node->sql('SELECT count(*) FROM aig_queryaudit'),
	'it has every row'
);

done_testing();
