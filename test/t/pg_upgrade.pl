# pg_upgrade from PostgreSQL 15 to 18, by the steps of docs/operations.md.
use strict;
use warnings;

use File::Basename qw(dirname);
use Gateway;
use History
  qw(check_history check_journal definitions make_history stored_rows);
use PostgreSQL::Test::Utils qw(slurp_file system_or_bail);
use Test::More;

# The old server must not be of a later date than the new one.  15.20 gives each
# column the option pg_attver, on which the pg_upgrade of 18.6 fails.
delete $ENV{TEMP_CONFIG};
my ($old, $new) =
  map { Gateway->new("major_$_->[0]", install_path => dirname($_->[1])) }
  [ 15, $ENV{BINDIR_15_18} ], [ 18, $ENV{BINDIR_18} ];

$old->init_gateway;
$old->start;
my $facts = make_history($old->load_erp);

# The server stops before the worker has got to these calls.
$old->append_conf('postgresql.conf', 'max_worker_processes = 0');
$old->restart;
$old->as('clerk', <<'SQL');
SELECT ai_secure_query('SELECT 1', purpose => 'unsealed');
BEGIN; SELECT ai_secure_query('SELECT ?', '[2]', purpose => 'journaled'); ROLLBACK;
SQL
my $rows = stored_rows($old);
$old->stop;
$old->adjust_conf('postgresql.conf', 'max_worker_processes', undef);

$new->init_gateway('--no-data-checksums');
$new->command_ok(
	[
		'env', '-C', $new->basedir, 'pg_upgrade', '--no-sync',
		'--old-bindir' => $ENV{BINDIR_15_18},
		'--old-datadir' => $old->data_dir,
		'--old-port' => $old->port,
		'--new-datadir' => $new->data_dir,
		'--new-port' => $new->port,
		'--socketdir' => $new->host
	],
	'pg_upgrade'
  )
  or diag map { slurp_file($_) }
  glob $new->data_dir . '/pg_upgrade_output.d/*/log/pg_upgrade_dump_*.log';

$new->start;
is_deeply(stored_rows($new), $rows,
	'every table and sequence is as it was when the old server stopped');
like(
	$new->json('SELECT verify_audit()')->{first_broken}{problem},
	qr/not in the key file/,
	'the key file is left behind'
);
$new->stop;

system_or_bail('cp', '-a', $old->data_dir . '/ai_gateway', $new->data_dir);
$new->start;
check_journal($new, 'on 18');
check_history($new, $facts, 'on 18');

my $fresh = $new->in_database('fresh');
$new->sql('CREATE DATABASE fresh');
$fresh->sql('CREATE EXTENSION ai_gateway');

# history.sql has put a kind of its own in the place of this stock one.
$fresh->sql(q{DELETE FROM ai_gateway.draft_kind WHERE kind = 'C_Payment'});
is_deeply(definitions($new), definitions($fresh),
	'every object is as in a fresh installation');

done_testing();
