# The memory limit reaches parallel workers, and calls leave nothing behind.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp('memory', 'synchronous_commit = off');
$node->add_agent('lean', 102, memory_mb => 32, timeout => '1 min');
$node->add_agent('field', 111, ad_user => 103);

# Only workers run the plan, so the leader's own limit cannot be what stops it.
$node->sql(
	join '',
	map { "ALTER DATABASE postgres SET $_;" } (
		'parallel_leader_participation = off',
		'parallel_setup_cost = 0',
		'parallel_tuple_cost = 0',
		'min_parallel_table_scan_size = 0'
	)
);
my $large = 'SELECT max(length(repeat(DocumentNo, %d))) FROM C_Order';
is($node->query('lean', sprintf $large, 1000)->{status},
	'Success', 'a parallel query within the limit');
my $log_start = -s $node->logfile;
is($node->query('lean', sprintf $large, 10_000_000)->{error}{code},
	'53200', 'and one past it');
like(
	slurp_file($node->logfile, $log_start),
	qr/"parallel worker" .* exited with exit code 1/,
	'which was stopped in a worker'
);
$node->sql('ALTER DATABASE postgres RESET parallel_setup_cost');

# PostgreSQL remembers each of these zones, at 20 kB apiece.
my $hoarder = $node->connect_as('lean');
my @codes = map {
	$hoarder->query_safe(
		"SELECT coalesce(ai_secure_query('SELECT count(now() AT TIME ZONE (''<Z$_-'' || n || ''>1'')) FROM generate_series(1, 1000) n') #>> '{error,code}', 'none')"
	)
} 1 .. 5;
is("@codes[0, -1]", 'none 53200', 'calls cannot pile up memory without end');
$hoarder->quit;

# Each round has a kept plan, a new one, and a failure at each stage.  The hint for a wrong
# name searches the dictionary, which takes too long to ask for it every time.
my $round = <<'SQL';
SELECT count(ai_secure_query(sql, params)) FROM generate_series(1, 1000) n, LATERAL (VALUES
	('SELECT * FROM C_Order WHERE C_Order_ID = ?', jsonb_build_array(10000 + n)),
	('SELECT Name FROM RV_BPartner WHERE Name LIKE ?', '["B%"]'),
	('SELECT ' || random() || ', Name FROM M_Product', NULL),
	('SELECT invoiceOpen(10001, 0)', NULL),
	('SELECT FROM FROM', NULL),
	(CASE n % 50 WHEN 0 THEN 'SELECT Category FROM M_Product' ELSE 'SELECT Name + 1 FROM M_Product' END, NULL),
	('SELECT 1 FROM AD_ChangeLog', NULL),
	('SELECT pg_sleep(1)', NULL),
	('SELECT $1::int', '["x"]'),
	('SELECT 1 / (C_Order_ID - C_Order_ID) FROM C_Order', NULL)) calls(sql, params);
SQL

my $session = $node->connect_as('field');
my $pid = $session->query_safe('SELECT pg_backend_pid()');

sub kilobytes_after
{
	my ($rounds) = @_;

	$session->query_safe($round) for 1 .. $rounds;
	return (slurp_file("/proc/$pid/status") =~ /VmData:\s*(\d+)/)[0];
}

my $warm = kilobytes_after(1);
my $after = kilobytes_after(10);
note "$warm kB after 10,000 calls, $after kB after 100,000 more";
cmp_ok($after - $warm, '<', 800, '100,000 calls keep under 8 bytes each');
is(
	$node->sql(
		"SELECT string_agg(DISTINCT AIG_QueryStatus, ' '), count(*) FROM AIG_QueryAudit WHERE AIG_Agent = 'field'"
	),
	'Error PermissionDenied Success|110000',
	'they were made, and ended in each way'
);
$session->quit;

done_testing();
