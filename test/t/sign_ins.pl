# The worker ends a leaver's sign-ins unasked, and a portal's secrets stay out of the server log.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node =
  Gateway->start_erp('sign_ins', 'log_parameter_max_length_on_error = -1');

$node->sql(<<'SQL');
SELECT create_portal('door'), admit_role('North Sales', tables => '{C_Order}');
SQL

sub sign_in
{
	my ($user) = @_;
	return $node->sql(<<"SQL");
SET search_path = ai_gateway_internal, adempiere;
SELECT issue_token(start_sign_in($user, 'console', 'A browser', '1 hour'), 'console', '1 hour');
SQL
}

sub who
{
	my ($token) = @_;
	return
	  scalar $node->as('door',
		"SELECT portal_home('$token') #>> '{person,name}'");
}

sub await_no_worker
{
	$node->sql('SELECT verify_audit()');
	return $node->await(
		"SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'ai_gateway worker'"
	);
}

my ($manager, $rep) = (sign_in(102), sign_in(103));
my $mark = sprintf '%s/ai_gateway/journal/%s/sign_ins.living',
  $node->data_dir,
  $node->sql(
	'SELECT oid FROM pg_database WHERE datname = current_database()');

# Nobody calls during the absence, and the server has been restarted.
await_no_worker();
$node->restart;
$node->sql("UPDATE ad_user SET isactive = 'N' WHERE ad_user_id = 103");
ok(utime(0, 0, $mark),
	'the database is marked, and its sweep is now overdue');
$node->await('SELECT ended IS NOT NULL FROM sign_in WHERE ad_user_id = 103');
$node->sql("UPDATE ad_user SET isactive = 'Y' WHERE ad_user_id = 103");
is(who($rep), '', 'the token of one who has been away stays dead');
is(who($manager), 'General Manager', "another person's lives");
is(who(sign_in(103)), 'North Rep', 'and so does a new one');

# The console's refusal is rolled back, and ends the sign-in all the same.  No sweep can see this absence.
$rep = sign_in(103);
$node->complaint(<<"SQL");
BEGIN;
UPDATE ad_user SET islocked = 'Y' WHERE ad_user_id = 103;
SET SESSION AUTHORIZATION door;
SELECT portal_home('$rep');
SQL
$node->await(
	"SELECT count(*) = 1 FROM sign_in WHERE end_reason = 'the ERP user is locked'"
);
is(who($rep), '', 'a token that the console has refused stays dead');

# Every portal function refuses every other login, before it looks at its arguments.
$node->add_agent('bot', 'North Sales');
my @calls = split /\n/, $node->sql(<<'SQL');
SELECT format('SELECT %I(%s);', proname, array_to_string(array_fill('NULL'::text, ARRAY[pronargs::integer]), ', '))
  FROM pg_proc WHERE pronamespace = 'ai_gateway'::regnamespace AND starts_with(proname, 'portal_')
SQL
my (undef, $refusals) = $node->as('bot', join "\n", @calls);
is_deeply(
	[ $refusals =~ /ERROR: +(.*)/g ],
	[ ('login "bot" is not a portal') x (@calls || 1) ],
	'an agent can call no portal function'
);
like(
	(
		$node->as(
			'door',
			"CREATE TEMP TABLE ad_user (); SELECT portal_home('$manager')"
		)
	)[1],
	qr/has created temporary objects/,
	'nor can a portal that has made objects of its own'
);

$node->append_conf('postgresql.conf', "log_statement = 'all'");
$node->restart;
my $offset = -s $node->logfile;
$node->as('door', <<"SQL");
SELECT portal_home('$manager');
SELECT ai_gateway.portal_create_token(token => '$manager', label => 'sesame', days => 0);
SELECT portal_create_token('$manager', 'x', 'sesame');
SELECT portal_homes('$manager');
SQL
$node->pgbench(
	"--no-vacuum --transactions=1 --protocol=extended --username=door --define=token=$manager",
	2,
	[qr//],
	[qr/top must be/],
	'bound parameters',
	{
		bound =>
		  "SELECT portal_home(:token);\nSELECT ai_gateway.portal_recent_calls(token => :token, top => 0);"
	}
);
$node->sql("SELECT create_portal('gate', 'sesame')");
my $log = slurp_file($node->logfile, $offset);
like($log, qr/statement: SELECT portal_home\(\?\)/,
	'a portal call is logged');
unlike($log, qr/sesame|aig_ct_/, 'without its token or its arguments');

$node->sql("SELECT revoke_agent('North Sales')");
await_no_worker();
ok(!-e $mark, 'with nobody signed in, the sweeps stop');

done_testing();
