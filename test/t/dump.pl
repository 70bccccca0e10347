# A backup and a restore, with the commands that iDempiere's DBExport and DBRestore scripts run.
use strict;
use warnings;

use Gateway;
use History qw(check_history empty_columns make_history stored_rows);
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Test::More;

my $node = Gateway->start_empty('home');
my $erp = $node->in_database('idempiere');
my $file = $node->basedir . '/ExpDat.dmp';

# The ERP's owner is made anew too.
sub recreate_database
{
	my ($server) = @_;

	$server->sql(<<'SQL');
DROP DATABASE IF EXISTS idempiere;
DROP ROLE IF EXISTS adempiere;
CREATE ROLE adempiere SUPERUSER LOGIN;
ALTER ROLE adempiere SET search_path = adempiere, pg_catalog;
CREATE DATABASE idempiere ENCODING 'UNICODE' TEMPLATE template0 OWNER adempiere;
ALTER DATABASE idempiere SET search_path = ai_gateway, adempiere;
SQL
	return;
}

# As the script does, it goes on past errors.  Returns them.
sub restore
{
	my ($database, $script) = @_;
	return [ ($database->as('adempiere', $script))[1] =~ /ERROR: +(.*)/g ];
}

recreate_database($node);
$erp->load_erp;
my $facts = make_history($erp);
my $rows = stored_rows($erp);

# A session for a person needs a signature, which psql cannot make.
is_deeply(
	empty_columns($erp),
	[qw(session.key_source session.person_id)],
	'history.sql leaves a value in every other column'
);

$node->command_ok(
	[ qw(pg_dump --no-owner -U adempiere -f), $file, 'idempiere' ],
	'the export');
my $dump = slurp_file($file);

# An agent's client reconnects by itself, and its call must not take the place
# of a row that is yet to come.  So it calls before each table and sequence.
recreate_database($node);
my $answers = $node->basedir . '/answers';
my $call =
  qq{\\! psql -X -At -U clerk idempiere -c "SELECT ai_secure_query('SELECT 1')" >>$answers 2>&1\n};
{
	local %ENV = $node->_get_env;
	is_deeply(
		restore(
			$erp,
			$dump =~ s/^\\(un)?restrict .*//mgr =~
			  s/^(?=COPY ai_gateway|SELECT pg_catalog.setval\('ai_gateway.aig_)/$call/mgr
		),
		[],
		'the restore, while an agent calls'
	);
}
like(
	slurp_file($answers),
	qr/\A(ERROR:  the gateway is being restored, or has no agents yet\nHINT: .*\n)+\z/,
	'the agent is told to wait'
);
is_deeply(stored_rows($erp), $rows, 'every table and sequence is as it was');
check_history($erp, $facts, 'on the same server');

# A new server has neither the roles nor the key.
my $other = Gateway->start_empty('other', "timezone = 'Asia/Tokyo'");
my $moved = $other->in_database('idempiere');
recreate_database($other);
is_deeply(restore($moved, $dump), [], 'a restore on another server');
is_deeply(stored_rows($moved), $rows, 'brings every table and sequence too');
is(
	$moved->sql(
		"SELECT string_agg(subject, ', ') FROM checkup() WHERE finding ~ 'is missing'"
	),
	'agent analyst, agent clerk, agent retired, agent seller, auditor alpine_auditor, portal door',
	'the check-up names the missing roles'
);

my $keys = $other->data_dir . '/ai_gateway/keys';
append_to_file($keys, slurp_file($node->data_dir . '/ai_gateway/keys'));
$moved->sql(
	'SELECT rotate_password(name) FROM agent WHERE NOT admitted; SELECT rotate_password(name) FROM portal; CREATE ROLE alpine_auditor LOGIN IN ROLE ai_gateway_auditor'
);
check_history($moved, $facts, 'on another server');

$erp->sql('ALTER ROLE alpine_auditor RENAME TO renamed');
is($erp->as('renamed', 'SELECT count(*) FROM aig_queryaudit'),
	0, 'a new name lifts no confinement');

# pg_restore --clean drops the extension.  It cannot drop a partition's key.
$erp->sql('ALTER TABLE fact_acct DROP CONSTRAINT fact_acct_pkey');
my $archive = $node->basedir . '/custom.dump';
$erp->sql('SELECT verify_audit()');
$rows = stored_rows($erp);
$node->sql('CREATE ROLE backup LOGIN BYPASSRLS IN ROLE pg_read_all_data');
$node->command_ok([ qw(pg_dump -Fc -U backup -f), $archive, 'idempiere' ],
	'a dump without a superuser');
$erp->query('clerk', 'SELECT 1');

my @clean = (
	qw(pg_restore --clean --if-exists --single-transaction -d idempiere),
	$archive
);
$node->command_fails_like(
	\@clean,
	qr/would discard the audit trail/,
	'restoring over the trail is refused'
);
{
	local $ENV{PGOPTIONS} = '-c ai_gateway.discard_audit=on';
	$node->command_ok(\@clean, 'unless that is meant');
}
is($erp->json('SELECT verify_audit()')->{first_broken},
	undef, 'then the trail verifies');
is_deeply(stored_rows($erp), $rows, 'and is that of the dump');

done_testing();
