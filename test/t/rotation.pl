# Which of an agent's passwords connect: after a revocation, an expiry, and while two overlap.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp('rotation');
my $hba = $node->data_dir . '/pg_hba.conf';
my $rules = slurp_file($hba);
unlink $hba;
$node->append_conf('pg_hba.conf',
	"local all bot,bot_2 scram-sha-256\n$rules");
$node->restart;

# Those of the "login:password" that are answered.
sub answered
{
	return join ' ', grep {
		my ($login, $password) = split /:/;
		local $ENV{PGPASSWORD} = $password;
		$node->as($login, 'SELECT is_agent()') eq 't';
	} @_;
}

sub connection
{
	my ($login, $password) = @_;
	local $ENV{PGPASSWORD} = $password;
	return $node->connect_as($login);
}

sub ask { return $_[0]->query_safe("SELECT ai_secure_query('SELECT 1')") }
sub alter { return $node->sql("SELECT alter_agent('bot', $_[0])") }

sub rotate
{
	return $node->json("SELECT rotate_password('bot', '$_[0]', '$_[1]')");
}

sub findings
{
	return $node->sql(
		"SELECT finding FROM checkup() WHERE subject = 'agent bot'");
}

$node->add_agent('bot', 102, password => 'a', tables => '{C_Order}');
is(answered('bot:a', 'bot:wrong'), 'bot:a', 'a new agent connects');
my $old = connection('bot', 'a');

is_deeply([ @{ rotate('b', '1 day') }{qw(name login old_login)} ],
	[qw(bot bot_2 bot)],
	'an overlap puts the new password on a second login');
is(
	answered(qw(bot:a bot:b bot_2:a bot_2:b)),
	'bot:a bot_2:b',
	'and both passwords connect'
);
my $new = connection('bot_2', 'b');

alter('calls_per_minute => 2');
like(ask($_), qr/"Success"/, 'both are answered') for $old, $new;
like(ask($_), qr/53400/, 'from one rate') for $old, $new;
alter('calls_per_minute => 1000');
$node->sql('SELECT verify_audit()');
is($node->sql('SELECT agent, count(*) FROM audit_calls GROUP BY agent'),
	'bot|4', 'and audited as one agent');

$node->sql('GRANT CREATE ON SCHEMA public TO bot_2');
like(ask($new), qr/can create objects/, 'the second login is held harmless');
$node->sql(
	'REVOKE CREATE ON SCHEMA public FROM bot_2; GRANT SELECT ON c_order TO bot_2'
);
like(findings(), qr/can go around the gateway/, 'and is checked up');
$node->sql('REVOKE SELECT ON c_order FROM bot_2');

$node->sql("SELECT revoke_agent('bot')");
is(answered(qw(bot:a bot_2:b)), '', 'a revoked agent cannot connect');
like(ask($_), qr/has been revoked/, 'an open connection is told why')
  for $old, $new;
$node->sql('ALTER ROLE bot_2 LOGIN');
like(findings(), qr/"bot_2" can connect/, 'the check-up sees one that can');
alter("clear => '{revoked}'");
is(answered(qw(bot:a bot_2:b)), 'bot:a bot_2:b', 'reinstated, it can');

alter("expires => '1 microsecond'");
is(answered(qw(bot:a bot_2:b)), '', 'an expired agent cannot connect');
alter("expires => '30 days'");
is(answered(qw(bot:a bot_2:b)), 'bot:a bot_2:b', 'renewed, it can');
$old->quit;

is(rotate('c', '1 microsecond')->{login}, 'bot', 'the logins take turns');
is(answered(qw(bot:a bot_2:b bot:c)), 'bot:c', 'an old password ends');
like(ask($new), qr/was rotated, and ended at/, 'on an open connection too');
$new->quit;
alter("clear => '{expires}'");
is(answered(qw(bot_2:b bot:c)), 'bot:c', 'and no renewal revives it');

rotate('d', '1 day');
alter("clear => '{old_password}'");
is(answered(qw(bot:c bot_2:b bot_2:d)), 'bot_2:d', 'an overlap is cut short');
$node->sql("SELECT rotate_password('bot', 'e')");
is(answered(qw(bot:c bot_2:d bot:e)),
	'bot:e', 'a rotation without one leaves one password');

like(
	$node->complaint("SELECT rotate_password('bot', overlap => '$_')"),
	qr/overlap must be/,
	"an overlap of $_ is refused"
) for '0', '-1 day', '91 days';
$node->sql('CREATE ROLE bot_2');
like(
	$node->complaint("SELECT rotate_password('bot', overlap => '1 day')"),
	qr/"bot_2" already exists/,
	"somebody else's role is not taken over"
);
$node->sql('DROP ROLE bot_2');

rotate('f', '1 day');
my $holder = connection('bot', 'e');
$holder->query_safe("BEGIN; ALTER ROLE bot PASSWORD 'g'");
$node->sql("SELECT revoke_agent('bot')");
is(answered(qw(bot:e bot:g bot_2:f)),
	'', 'a login that holds its own row is locked out all the same');
$holder->{run}->kill_kill;

$node->sql("SELECT drop_agent('bot')");
is($node->sql("SELECT count(*) FROM pg_roles WHERE rolname LIKE 'bot%'"),
	0, 'both logins are dropped');

done_testing();
