# Password sign-in across connections, and what the server log gets of it.
use strict;
use warnings;

use Gateway;
use IPC::Run;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp('passwords');
$node->sql(
	q{SELECT ai_gateway.admit_role('North Sales'), ai_gateway.create_portal('portal');
	  ALTER ROLE portal SET log_statement = 'all';
	  ALTER ROLE portal SET log_min_duration_statement = 0;
	  ALTER ROLE portal SET log_parameter_max_length_on_error = -1;
	  UPDATE adempiere.ad_user SET password = repeat('0', 32), salt = repeat('0', 32),
			 passwordhashalgorithm = 'PBKDF2' WHERE ad_user_id = 102;
	  UPDATE adempiere.ad_user SET password = repeat('0', 128), salt = repeat('0', 32),
			 passwordhashalgorithm = 'SHA-512' WHERE ad_user_id = 104}
);
my $offset = -s $node->logfile;

# Runs a script in several connections at once, with bound parameters.
sub side_by_side
{
	my ($connections, $script, %variables) = @_;
	my @command = (
		qw(pgbench -n -M extended -t 1 -U portal -f -),
		-c => $connections,
		map({ (-D => "$_=$variables{$_}") } keys %variables),
		$node->connstr($node->database)
	);

	return IPC::Run::run(\@command, \$script, \my $out, \my $err);
}

my $sign_in = 'SELECT ai_gateway.portal_sign_in(:name, :password)';

ok(
	side_by_side(
		12, "BEGIN;\n$sign_in;\nROLLBACK;",
		name => 'South Rep',
		password => 'sesame'
	),
	'twelve guess at once, and roll back'
);
$node->await(
	q{SELECT sum(times) >= 12 FROM ai_gateway.audit_administration WHERE act = 'sign_in_failed'}
);
is(
	$node->sql(
		q{SELECT details ->> 'cause', sum(times) FROM ai_gateway.audit_administration
		   WHERE act = 'sign_in_failed' GROUP BY 1 ORDER BY 1}
	),
	"flood|6\nthrottled|1\nwrong_password|5",
	'five of them are tried, and all are audited or counted'
);
like(
	$node->call('portal',
		q{ai_gateway.portal_sign_in('North Rep', 'secret-password-103')})
	  ->{token},
	qr/^aig_ct_/,
	'someone else signs in meanwhile'
);

my (undef, $complaint) = $node->as(
	'portal',
	q{SET statement_timeout = 100;
	  SELECT ai_gateway.portal_sign_in('General Manager', 'sesame')}
);
like($complaint, qr/statement timeout/, 'a slow hash can be cancelled');

ok(side_by_side(1, $sign_in, name => 'sesame', password => 'North Rep'),
	'a password is typed as the name');
ok(
	!side_by_side(
		1, "${sign_in}::text::integer",
		name => 'North Rep',
		password => 'sesame'
	),
	'a statement fails with a password bound to it'
);

my $log = slurp_file($node->logfile, $offset);
like($log, qr/execute .*portal_sign_in/, 'the log has the statements');
unlike($log, qr/sesame|secret-password/, 'but no password');

done_testing();
