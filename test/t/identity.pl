# Who is answered, who is stopped, and where passwords and keys go.
use strict;
use warnings;

use Gateway qw(literal);
use IPC::Run;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp(
	'identity',
	'log_min_duration_statement = 0',
	'log_min_messages = debug1'
);

$node->sql('CREATE ROLE early LOGIN');
for my $login ('early', $node->sql('SELECT session_user'))
{
	is($node->query($login, 'SELECT 1')->{status},
		'PermissionDenied', 'a fresh installation answers nobody');
}

my $endless =
  'SELECT count(*) FROM C_OrderLine a, C_OrderLine b, C_OrderLine c, C_OrderLine d';
$node->add_agent($_, 102, timeout => '3 min') for 'one', 'two';
my %connections = map { $_ => $node->connect_as($_) } 'one', 'two';
for my $login (keys %connections)
{
	$connections{$login}->query_until(qr/started/,
		"\\echo started\nSELECT ai_secure_query('$endless');\n");
	$node->await_running_call($login);
}
$node->sql(
	"BEGIN; SELECT revoke_agent('two'); ROLLBACK; SELECT revoke_agent('one')"
);
like(
	$connections{one}->query_safe(''),
	qr/PermissionDenied.*stopped by the administrator/,
	'a revocation stops a running call'
);
is(
	$node->sql(
		"SELECT state FROM pg_stat_activity WHERE usename = 'two' AND leader_pid IS NULL"
	),
	'active',
	'and no other'
);
$node->sql('SELECT set_enabled(false)');
like(
	$connections{two}->query_safe(''),
	qr/stopped by the administrator/,
	'switching off stops the rest'
);
$_->quit for values %connections;
$node->sql('SELECT set_enabled(true)');

sub logs_in
{
	my ($password) = @_;
	local $ENV{PGPASSWORD} = $password;
	return $node->as('keeper', 'SELECT 1') eq '1';
}

my $hba = $node->data_dir . '/pg_hba.conf';
my $rules = slurp_file($hba);
unlink $hba;
$node->append_conf('pg_hba.conf', "local all keeper scram-sha-256\n$rules");
$node->reload;

$node->psql('postgres',
	"SELECT create_agent('keeper', 'No Such Role', 'sesame-0')");
$node->sql("SELECT create_agent('keeper', 'Harbor Admin', 'sesame-1')");
ok(logs_in('sesame-1') && !logs_in('other'), 'the password is checked');
my $made = $node->json("SELECT rotate_password('keeper')")->{password};
ok(logs_in($made) && !logs_in('sesame-1'), 'it can be rotated');
$node->psql('postgres',
	"SELECT create_agent('other', '102', 'sesame-3', expires => 'a week')");
$node->psql('postgres',
	"SELECT alter_agent('keeper', password => 'sesame-4')");

my $administrator = $node->background_psql('postgres');
$administrator->query_safe(
	"BEGIN; SELECT rotate_password('keeper', 'sesame-2')");
{
	local $ENV{PGPASSWORD} = $made;
	my $late = $node->connect_as('keeper');
	$administrator->query_safe('COMMIT');
	ok(
		$node->poll_query_until(
			'postgres',
			"SELECT count(*) = 0 FROM pg_stat_activity WHERE usename = 'keeper'"
		),
		'no connection outlives its password'
	);
	$late->{run}->kill_kill;
}
$administrator->quit;
my ($dump) = PostgreSQL::Test::Utils::run_command(
	[ 'pg_dumpall', '-d', $node->connstr('postgres') ]);
like($dump, qr/rotate_password/, 'a dump holds the audit');
unlike($_, qr/sesame|$made/, 'no password is in the log or in a table')
  for slurp_file($node->logfile), $dump;
like(
	(
		$node->psql(
			'postgres',
			"SET log_statement = 'all'; SELECT rotate_password('keeper', 'x')"
		)
	)[2],
	qr/log_statement has already written/,
	'where PostgreSQL was quicker, the administrator is told'
);

my $holder = $node->connect_as('two');
$holder->query_safe("BEGIN; ALTER ROLE two SET work_mem = '5MB'");
like(
	($node->psql('postgres', "SELECT alter_agent('two', timeout => '1 s')"))
	[2],
	qr/lock timeout/,
	'an agent cannot keep an administrator waiting'
);
$holder->quit;
$node->safe_psql(
	'template1',
	'SELECT lo_create(0)',
	extra_params => [ '-U', 'two' ]
);
$node->sql("SELECT drop_agent('two')");
is(
	$node->sql(
		"SELECT rolcanlogin, EXISTS (SELECT FROM agent WHERE name = 'two') FROM pg_roles WHERE rolname = 'two'"
	),
	'f|f',
	'nor keep itself from being dropped'
);

# The signer in the manual, as it stands there.
my ($signer) =
  slurp_file('docs/sessions.md') =~ /```sh\n(sign\(\).*?\n\}\n)/s;
$node->add_agent('desk', 111, require_signature => 'true');
local $ENV{KEY} =
  $node->json("SELECT add_person('desk', 'South Rep')")->{key};
my $sql =
  "SELECT DISTINCT SalesRep_ID\nFROM C_Order WHERE DocumentNo <> ? -- \xc3\xa9 100%";
IPC::Run::run(
	[
		'bash', '-c', $signer . 'sign "$@"',
		'-', 'desk', 104, 'ai_secure_query', 'params=["a"]', "sql=$sql"
	],
	'>',
	\my $signature
);
chomp $signature;
my $call =
	'ai_secure_query('
  . literal($sql)
  . qq{, '["a"]', signature => '$signature')};
is_deeply(
	$node->call('desk', $call)->{rows},
	[ [104] ],
	'the documented signer works'
);
$node->stop('immediate');
$node->start;
like(
	$node->call('desk', $call)->{error}{message},
	qr/has been used/,
	'a crash does not renew a signature'
);

done_testing();
