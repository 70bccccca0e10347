# The program in front of a primary and two standbys, and behind PgBouncer.
use strict;
use warnings;

use Gateway;
use HTTP::Tiny;
use IPC::Run;
use JSON::PP qw(decode_json encode_json);
use PostgreSQL::Test::Utils qw(append_to_file);
use Replicas qw(start_standby await_journal);
use Test::More;

my $primary = Gateway->start_erp('primary');
my %password = (
	north => $primary->add_agent('north', 'North Sales')->{password},
	south => $primary->add_agent('south', 'South Sales')->{password},
	ann => 'ann',
	front => 'a-password-for-the-portal'
);

$primary->sql(
	q{SELECT grant_draft('north', 'C_Order');
	  CREATE ROLE ann LOGIN PASSWORD 'ann' IN ROLE ai_gateway_approver, ai_gateway_auditor}
);
$primary->sql(
	qq{SELECT create_portal('front', '$password{front}'), admit_role('North Sales')}
);
unlink $primary->data_dir . '/pg_hba.conf';
$primary->append_conf('pg_hba.conf',
	"local all north,south,ann,front scram-sha-256\nlocal all,replication all trust"
);
$primary->reload;

my @standbys = map { start_standby($primary, $_) } qw(one two);
my $document = {
	AD_Org_ID => 111,
	C_BPartner_ID => 1001,
	IsSOTrx => 'Y',
	lines => [ { M_Product_ID => 1005, QtyOrdered => 2 } ]
};
my (@children, $url);

END { $_->kill_kill for @children }

# Starts a program, and returns what $ready captures of its stderr.
sub start
{
	my ($ready, @command) = @_;
	my $log = '';
	my $child = IPC::Run::start(\@command, '2>', \$log);

	push @children, $child;
	$child->pump until $log =~ $ready;
	return ($log =~ $ready)[0];
}

sub serve
{
	my (@arguments) = @_;

	$url = start(qr/listening on (\S+)\s/,
		qw(ai-gateway serve --port 0), @arguments);
	return;
}

sub serve_people
{
	my ($connection) = @_;

	serve(qw(--public-url https://ai.example.com),
		"$connection user=front password=$password{front}");
	return;
}

sub personal_token
{
	return $primary->sql(
		q{SET search_path = ai_gateway_internal, ai_gateway, adempiere;
		  SELECT issue_token(start_sign_in(103, 'personal', 'test', '1 day'), 'personal', '1 day')}
	);
}

# "$login" may be a person's token.  Returns the result, with its HTTP status under "http".
sub tool
{
	my ($login, $name, $arguments, %headers) = @_;
	my $token = $password{$login} ? "$login:$password{$login}" : $login;
	my $reply = HTTP::Tiny->new(no_proxy => '127.0.0.1')->post(
		"$url/api/ai/tools/execute",
		{
			headers => {
				Authorization => "Bearer $token",
				%headers
			},
			content =>
			  encode_json({ name => $name, arguments => $arguments // {} })
		}
	);

	return { %{ decode_json($reply->{content}) }, http => $reply->{status} };
}

sub metrics
{
	return HTTP::Tiny->new(no_proxy => '127.0.0.1')
	  ->get("$url/metrics",
		{ headers => { Authorization => "Bearer ann:$password{ann}" } })
	  ->{content};
}

sub run_as
{
	my ($login, $input, @command) = @_;
	my ($out, $err);

	local @ENV{qw(PGUSER PGPASSWORD)} = ($login, $password{$login});
	IPC::Run::run(\@command, \$input, \$out, \$err) or die "@command: $err";
	return $out;
}

sub serving
{
	return join ',', map { $_->name } grep {
		$_->sql(
			q{SELECT count(*) FROM pg_stat_activity WHERE usename = 'north'})
	} $primary, @standbys;
}

# What must work however the servers are reached.
sub works
{
	my ($how, $connection) = @_;
	my $session = tool('north', 'ai_open_session')->{session};
	my $draft =
	  tool('north', 'AI_Draft', { kind => 'C_Order', document => $document });

	ok(
		!tool('north', 'ai_health', {}, 'X-AI-Session' => $session)->{standby}
		  && $session,
		"$how: a session is opened and used on the primary"
	);
	run_as('ann', '', qw(ai-gateway drafts --approve),
		$draft->{draft_id}, '--digest', $draft->{digest}, $connection);
	is(
		tool('north', 'ai_draft_status', { draft_id => $draft->{draft_id} })
		  ->{state},
		'approved',
		"$how: a draft is made, approved and followed"
	);
	like(run_as('ann', '', qw(ai-gateway report), $connection),
		qr/^Totals/m, "$how: the report is written");

	my $messages = <<~'END';
		{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ai_health"}}
		END
	like(run_as('north', $messages, qw(ai-gateway mcp), $connection),
		qr/standby\\":true/, "$how: MCP reads from a standby");
	return;
}

sub hosts
{
	my (@places) = @_;

	return sprintf 'host=%s port=%s dbname=postgres',
	  join(',', map { $primary->host } @places), join(',', @places);
}

# PgBouncer, with one server connection for each login, so that clients share it.
my $directory = PostgreSQL::Test::Utils::tempdir;

sub start_pooler
{
	my ($node) = @_;
	my $port = PostgreSQL::Test::Cluster::get_free_port;
	my $file = "$directory/$port.ini";

	append_to_file("$file.users", qq{"$_" "$password{$_}"\n})
	  for keys %password;
	append_to_file($file, <<~"END");
		[databases]
		postgres = host=${\ $node->host} port=${\ $node->port}
		[pgbouncer]
		pool_mode = transaction
		default_pool_size = 1
		unix_socket_dir = ${\ $node->host}
		listen_port = $port
		auth_type = scram-sha-256
		auth_file = $file.users
		log_connections = 0
		log_disconnections = 0
		END
	start(qr/process up/, '/usr/sbin/pgbouncer', $file);
	return $port;
}

my $direct = hosts(map { $_->port } $primary, @standbys);

# A standby that has just started refuses calls until it knows its lag.
$_->await('SELECT standby_lag() < 30') for @standbys;
serve($direct);
my $health = tool('north', 'ai_health');
ok($health->{standby}, 'a read goes to a standby') or diag explain $health;
is(serving(), 'one', 'the first that is named, and to no other server');
works('directly', $direct);
like(metrics(), qr/^ai_gateway_$_/m, "the metrics have $_")
  for 'standby_lag_seconds \\d', 'standby_journal_writable 1',
  'journal_writable 1', 'calls_total', 'database_up\\S+standby"\\} 1';

$primary->sql(<<'SQL');
SET search_path = ai_gateway_internal;
CREATE FUNCTION tool_write() RETURNS json STABLE RETURN '{}'::json;
CREATE FUNCTION store_write(prepared json) RETURNS json RETURN json_build_object('standby', pg_is_in_recovery());
CALL declare_tool('ai_write', 'Say where it was run.');
SQL
$primary->wait_for_catchup($_) for @standbys;
is(tool('north', 'ai_write')->{standby},
	JSON::PP::false, 'a new tool that writes finds the primary');

serve(hosts($standbys[0]->port));
is(tool('north', 'ai_open_session')->{error}{code},
	'25006',
	'a lone host gets every call, and a standby says why it refuses');

serve("$direct target_session_attrs=primary");
ok(!tool('north', 'ai_health')->{standby}, "the user's own choice stands");

my $pooled = hosts(map { start_pooler($_) } $primary, @standbys);

serve($pooled);
works('through PgBouncer', $pooled);
for my $login (qw(north south north))
{
	local $ENV{PGPASSWORD} = $password{$login};
	my $sql = 'SELECT DISTINCT AD_Org_ID FROM C_Order ORDER BY 1';

	is_deeply(
		tool($login, 'ai_secure_query', { sql => $sql })->{rows},
		$primary->query($login, $sql)->{rows},
		"$login gets its own rows through PgBouncer"
	);
}
for my $client (1, 2)
{
	my $messages = join '',
	  qq({"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}\n), map {
		qq({"jsonrpc":"2.0","id":$_,"method":"tools/call","params":{"name":"ai_health"}}\n)
	  } 1 .. 3;
	my @successes =
	  run_as('north', $messages, qw(ai-gateway mcp), $pooled) =~
	  /"isError":false/g;

	is(scalar @successes,
		3, "MCP client $client prepares nothing through PgBouncer");
}
is(
	run_as(
		'ann', '', 'psql', '-XAtc',
		'SHOW search_path',
		"$pooled target_session_attrs=primary"
	),
	"ai_gateway, adempiere\n",
	'the commands leave no setting on a pooled connection'
);

my $person = personal_token();

$primary->wait_for_catchup($_) for @standbys;
for my $route ([ directly => $direct ], [ 'through PgBouncer' => $pooled ])
{
	my ($how, $connection) = @$route;

	serve_people($connection);
	ok(
		tool($person, 'ai_health')->{standby},
		"$how: a person reads from a standby"
	);
	ok(
		tool($person, 'ai_open_session')->{session},
		"$how: and opens a session on the primary"
	);
	is(tool("${person}0", 'ai_health')->{http},
		401, "$how: another token gets nothing on the same connections");
}

$_->sql('SELECT pg_wal_replay_pause()') for @standbys;
$_->await(q{SELECT pg_get_wal_replay_pause_state() = 'paused'}) for @standbys;
is(tool(personal_token(), 'ai_health')->{standby},
	JSON::PP::false,
	'a token that no standby has yet is served by the primary');
$_->sql('SELECT pg_wal_replay_resume()') for @standbys;

serve($direct);
tool('north', 'ai_health');
await_journal(@standbys);
$standbys[0]->stop;
ok(tool('north', 'ai_health')->{standby}, 'reads move to the next standby');
$primary->stop;
is(tool('north', 'ai_health')->{http}, 200, 'and go on without the primary');
like(metrics(), qr/server="primary"\} 0/, 'as the metrics say');
unlike(metrics(), qr/calls_total/, 'whose counters never step back');
my $refusal = tool('north', 'ai_open_session');

is(
	"$refusal->{http} $refusal->{error}{message}",
	'503 the primary database is not available',
	'while a session is unavailable'
);
my $for_agents = $url;

serve_people($direct);
is(tool($person, 'ai_health')->{http},
	200, 'a portal starts, and a person reads, without the primary');
$url = $for_agents;
$primary->start;
$standbys[1]->stop;
is(tool('north', 'ai_health')->{standby},
	JSON::PP::false, 'with no standby, the primary answers');
like(metrics(), qr/server="standby"\} 0/, 'as the metrics say');

# "ai-gateway audit": its status, its lines and its complaint.
sub feed
{
	my ($node, @options) = @_;
	my ($out, $err);

	local @ENV{qw(PGUSER PGPASSWORD)} = ('ann', $password{ann});
	IPC::Run::run([ qw(ai-gateway audit), @options, hosts($node->port) ],
		\'', \$out, \$err);
	return ($? >> 8, [ map { decode_json($_) } split /\n/, $out ], $err);
}

sub links
{
	my ($node) = @_;

	return $node->sql(
		q{SELECT position || ':' || encode(link, 'hex') FROM audit_chain ORDER BY position}
	);
}

sub call_named
{
	my ($node, $name) = @_;

	$node->sql(qq{SELECT run_as('north', 'SELECT 1 AS $name')});
	return;
}

sub set_synchronous_standby
{
	my ($name) = @_;

	$primary->sql("ALTER SYSTEM SET synchronous_standby_names = '$name'");
	$primary->restart;
	return;
}

set_synchronous_standby('absent');
{
	my ($out, $err) = ('', '');
	my $follower =
	  IPC::Run::start(
		[ qw(ai-gateway audit --follow), "$direct user=ann password=ann" ],
		'>', \$out, '2>', \$err, IPC::Run::timeout(180));
	my $heir = $standbys[1];

	push @children, $follower;

	$primary->await(
		q{SELECT count(*) = 1 FROM pg_stat_activity WHERE usename = 'ann' AND wait_event = 'SyncRep'}
	);
	$follower->pump_nb;
	is($out, '', 'no row is given before a synchronous standby has it');
	set_synchronous_standby('');

	call_named($primary, 'before_crash');
	$follower->pump until $out =~ /before_crash.*\n/;
	$primary->stop('immediate');
	$primary->start;
	call_named($primary, 'after_crash');
	$follower->pump until $out =~ /after_crash.*\n/;

	# The follower moves to the standby, which then stops receiving.
	$heir->start;
	$primary->wait_for_catchup($heir, 'replay', $primary->lsn('flush'));
	$primary->restart;
	$heir->await(
		q{SELECT count(*) = 1 FROM pg_stat_activity WHERE usename = 'ann'});
	$heir->sql(q{ALTER SYSTEM SET primary_conninfo = ''});
	$heir->reload;
	$heir->await('SELECT count(*) = 0 FROM pg_stat_wal_receiver');
	call_named($primary, 'lost');

	my ($shared, $lost) =
	  map { $_->{cursor} } @{ (feed($primary))[1] }[ -2, -1 ];
	my ($status, $lines, $complaint) = feed($heir, '--after', $lost);

	like(
		"$status $complaint",
		qr/^1 .*this standby has/,
		'a standby says that it is behind a cursor'
	);

	$primary->stop('immediate');
	$heir->promote;
	($status, $lines, $complaint) = feed($heir, '--follow', '--after', $lost);
	like(
		"$status $complaint",
		qr/^4 .*another history.*the chain ends/,
		'once promoted, it refuses a cursor past its chain'
	);

	call_named($heir, $_) for qw(promoted last_of_all);
	($status, $lines, $complaint) = feed($heir, '--after', $lost);
	like(
		"$status ${\ scalar @$lines} $complaint",
		qr/^4 0 .*another history.*another link/,
		'and still does when its own chain has grown past it'
	);
	($status, $lines) = feed($heir, '--after', $shared);
	is(scalar @$lines, 2, 'an earlier cursor goes on');

	$follower->pump until $out =~ /last_of_all.*\n/;
	is(
		join("\n", map { decode_json($_)->{cursor} } split /\n/, $out),
		links($heir),
		'--follow gives each link once through a crash, a restart and a failover'
	);
	(pop @children)->kill_kill;
}

done_testing();
