# The calls that standbys answer reach the primary's audit exactly once.
use strict;
use warnings;

use File::Copy qw(copy);
use Gateway qw(literal);
use IO::Socket::UNIX;
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Replicas qw(start_standby await_journal);
use Test::More;

my $primary =
  Gateway->start_erp('primary', 'ai_gateway.max_standby_lag = -1');

$primary->add_agent('bot', 'North Sales', timeout => '3 min');
$primary->sql(
	'CREATE ROLE stranger LOGIN; CREATE ROLE replica LOGIN REPLICATION');

# The first backup copies the journal of a call that is under way.
my $locker = $primary->background_psql('postgres');
my $caller = $primary->connect_as('bot');

$locker->query_safe('BEGIN; LOCK C_OrderLine');
$caller->query_until(
	qr/sent/, qq{\\echo sent
	SELECT ai_secure_query('SELECT count(*) FROM C_OrderLine', purpose => 'copied');\n}
);
$primary->await_running_call('bot');

my $one = start_standby($primary, 'one');

$primary->await(
	q{SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'ai_gateway journal' AND state = 'idle' AND query <> ''}
);
$primary->sql('SELECT verify_audit()');
$locker->query_safe('COMMIT');
$_->quit for $locker, $caller;
await_journal($primary, $one);
is(
	$primary->sql(
		q{SELECT AIG_QueryStatus FROM AIG_QueryAudit WHERE AIG_QueryPurpose = 'copied'}
	),
	'Success',
	'the copy of a journal does not overtake the original'
);

my $two = start_standby($primary, 'two');
my @answered;

sub ask
{
	my ($node, $count, $padding) = @_;
	my $call =
	  "SELECT ai_secure_query('SELECT 1 -- ' || repeat('x', @{[ $padding // 0 ]}), purpose => 'counted') ->> 'audit_id';\n";

	push @answered, split /\n/, $node->as('bot', $call x $count);
	return;
}

sub has_each_once
{
	my ($node, $when, @standbys) = @_;

	await_journal(@standbys, $node);
	is_deeply(
		[
			split /\n/,
			$node->sql(
				q{SELECT AIG_QueryAudit_UU FROM AIG_QueryAudit
				   WHERE AIG_QueryPurpose = 'counted' AND AIG_QueryStatus = 'Success' AND NOT AIG_RolledBack ORDER BY 1}
			)
		],
		[ sort @answered ],
		"each of ${\ scalar @answered} calls has one row $when"
	);
	is(
		$node->sql(
			q{SELECT (v ->> 'ok')::boolean AND (v ->> 'entries')::bigint = (SELECT count(*) FROM AIG_QueryAudit) FROM verify_audit() v}
		),
		't',
		'and the chain has every row'
	);
	return;
}

sub ship_over
{
	my ($node, $conninfo) = @_;

	$node->sql('ALTER SYSTEM SET ai_gateway.primary_conninfo = '
		  . literal($conninfo));
	$node->reload;
	return;
}

# Runs $action, and waits until the server has logged $message since.
sub await_log
{
	my ($node, $message, $action) = @_;
	my $offset = -s $node->logfile;

	$action->();
	$node->wait_for_log($message, $offset);
	return;
}

sub break_link
{
	my ($node) = @_;

	ship_over($node, $primary->connstr . ' user=stranger');
	await_log($node, qr/only a replication role/, sub { ask($node, 5) });
	return;
}

ask($_, 20) for $primary, $one, $two;
ask($one, 60, 50_000);
has_each_once($primary, 'from three servers', $one, $two);

$one->as('stranger', "SELECT ai_whoami();\n" x 100);
await_journal($one, $primary);
is(
	$primary->sql(
		q{SELECT sum(AIG_Calls) || ' ' || (count(*) < 100) FROM AIG_QueryAudit WHERE AIG_Agent = 'stranger'}
	),
	'100 true',
	'a flood of refusals is counted'
);

$primary->stop('immediate');
ask($_, 5) for $one, $two;
$primary->start;
has_each_once($primary, 'after a restart of the primary', $one, $two);

break_link($one);
$one->stop('immediate');
$one->start;
like(
	$one->sql(q{SELECT remedy FROM checkup('0 s') WHERE subject = 'journal'}),
	qr/primary_conninfo/, 'the check-up reports a broken link'
);
ship_over($one, $primary->connstr . ' user=replica');
has_each_once($primary, 'after a broken link and a crash of the standby',
	$one);

# A host that accepts connections and says nothing is named first.
{
	my $port = PostgreSQL::Test::Cluster::get_free_port;
	my $host = $primary->host;
	my $silent =
	  IO::Socket::UNIX->new(Local => "$host/.s.PGSQL.$port", Listen => 100)
	  or die "cannot listen: $!";

	ship_over($one, "host=$host,$host port=$port," . $primary->port);
	ask($one, 1);
	has_each_once($primary, 'past a silent host', $one);
	ship_over($one, '');
}

# The standby does not see three files arrive, and sends them again.
{
	my $offset = -s $primary->logfile;
	my $sent = qr/execute <unnamed>: SELECT ai_gateway.receive_journal/;

	$one->sql('SELECT pg_wal_replay_pause()');
	$primary->append_conf('postgresql.conf',
		"log_statement = all\nlog_connections = on");
	$primary->reload;
	await_log($primary, $sent, sub { ask($one, 1) }) for 1 .. 3;
	$primary->wait_for_log(qr/(?:$sent.*?){6}/s, $offset);

	my $logins = () = slurp_file($primary->logfile, $offset) =~
	  /connection authorized.*ai_gateway journal/g;

	is($logins, 2, 'one new connection serves all the files that are resent');
	$one->sql('SELECT pg_wal_replay_resume()');
	has_each_once($primary, 'though some were sent twice', $one);
}

{
	my $keys = $one->data_dir . '/ai_gateway/keys';

	append_to_file($keys, 'k' x 40 . "\n");
	$one->restart;
	await_log($one, qr/not signed with a key of ours/, sub { ask($one, 1) });
	copy($primary->data_dir . '/ai_gateway/keys', $keys);
	has_each_once($primary, 'once the servers share their keys again', $one);
}

# A twin shares the key, and has another database of the same name.
{
	my $twin = Gateway->start_empty('twin');

	copy(
		$one->data_dir . '/ai_gateway/keys',
		$twin->data_dir . '/ai_gateway/keys'
	);
	$twin->safe_psql('template1',
		'DROP DATABASE postgres; CREATE DATABASE postgres');
	$twin->sql('\i test/sample/load.sql');
	$twin->sql('CREATE EXTENSION ai_gateway');
	ship_over($one, $twin->connstr);
	await_log($one, qr/belongs to another database/, sub { ask($one, 1) });
	$twin->stop;
	ship_over($one, '');
	has_each_once($primary, 'after a misdirected shipment', $one);
}

# At the promotion, the primary has calls that no standby has received.
$primary->wait_for_catchup($_) for $one, $two;
for my $node ($one, $two)
{
	$node->sql(q{ALTER SYSTEM SET primary_conninfo = ''});
	ship_over($node, $primary->connstr);
	$node->await('SELECT count(*) = 0 FROM pg_stat_wal_receiver');
}
ask($_, 5) for $one, $two;
$primary->await(
	"SELECT count(*) = ${\ scalar @answered} FROM AIG_QueryAudit WHERE AIG_QueryPurpose = 'counted'"
);
$primary->stop('immediate');
ask($_, 5) for $one, $two;
$one->promote;
$two->sql('ALTER SYSTEM SET primary_conninfo = ' . literal($one->connstr));
ship_over($two, '');
ask($_, 5) for $one, $two;
has_each_once($one, 'after a promotion', $two);

done_testing();
