# A call takes its snapshot, waits for a migration, and finds that the migration
# has written a table anew.  The old snapshot would see no row in it.
use strict;
use warnings;

use Digest::SHA qw(hmac_sha256_hex);
use Gateway qw(literal);
use JSON::PP qw(decode_json);
use Replicas qw(start_standby);
use Test::More;

my $node = Gateway->start_erp(
	'rewrite',
	'autovacuum = off',
	'max_standby_streaming_delay = -1'
);
my %roles = (
	books => 109,
	support => 108,
	field => 111,
	store => 106,
	north => 103,
	boss => 102
);
$node->add_agent($_, $roles{$_}, timeout => '3 min') for sort keys %roles;

my $migration = $node->background_psql('postgres');
my $root = $node->sql('SELECT current_user');
my (%sessions, $serial);

sub rewrite
{
	my ($table) = @_;
	$serial++;
	return "ALTER TABLE $table ADD x$serial float8 DEFAULT random();"
	  . " ALTER TABLE $table DROP x$serial";
}

sub reload
{
	my ($table) = @_;
	return "CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE $table;"
	  . " TRUNCATE $table; INSERT INTO $table TABLE kept";
}

sub query
{
	my ($sql) = @_;
	return 'ai_secure_query(' . literal($sql) . ')';
}

sub session
{
	my ($server, $login) = @_;
	return $sessions{ $server->name }{$login} //= $server->connect_as($login);
}

sub send_call
{
	my ($session, $call) = @_;

	$session->query_until(qr/sent/,
		"\\echo sent\nSELECT $call AS result \\gset\n");
	return;
}

sub result_of
{
	my ($session) = @_;
	my $result = decode_json($session->query_safe("SELECT :'result'"));

	delete @$result{qw(elapsed_ms audit_id)};
	return $result;
}

sub ask
{
	my ($session, $call) = @_;

	send_call($session, $call);
	return result_of($session);
}

sub await_waiter
{
	my ($server, $table) = @_;

	$server->await('SELECT count(*) > 0 FROM pg_locks WHERE NOT granted'
		  . ($table ? " AND relation = '$table'::regclass" : ''));
	return;
}

# The result of a call that has had to wait for a script to commit.
sub ask_during
{
	my ($script, $login, $call, $server) = @_;
	my $session = session($server //= $node, $login);

	# In a lull, the call would not need the rule tables.
	$migration->query_safe("SELECT pg_current_xact_id(); BEGIN; $script");
	if ($server != $node)
	{
		$node->sql('SELECT pg_switch_wal()');
		$node->wait_for_catchup($server, 'replay', $node->lsn('write'));
	}
	send_call($session, $call);
	await_waiter($server);
	$migration->query_safe('COMMIT');
	return result_of($session);
}

# The second answer shows that no cache has kept a wrong conclusion.
sub answer_holds
{
	my ($what, $script, $login, $call, $server) = @_;
	my $session = session($server // $node, $login);
	my $usual = ask($session, $call);

	isnt($usual->{status}, 'Error', "$what: the call is sound");
	return is_deeply(
		[ ask_during($script, $login, $call, $server), ask($session, $call) ],
		[ $usual, $usual ],
		$what
	);
}

my $partners = query('SELECT C_BPartner_ID FROM C_BPartner ORDER BY 1');
my $orders = query('SELECT count(*) FROM C_Order');
my $paid =
  query('SELECT sum(invoicePaid(C_Invoice_ID, 100, 1)) FROM C_Invoice');
my $facts = query('SELECT count(*) FROM Fact_Acct');

for (
	[ ad_record_access => books => $partners ],
	[ ad_column_access => support => query('SELECT Rating FROM C_BPartner') ],
	[ ad_tablevalrule => field => $orders ],
	[ ad_private_access => boss => $orders ],
	[ ad_table_access => store => query('SELECT 1 FROM C_Payment') ],
	[ ad_column => boss => query('SELECT max(Birthday) FROM AD_User') ],
	[ ad_role_orgaccess => north => $orders ],
	[ 'ai_gateway.installation' => boss => $orders ],
	[ c_order => boss => $orders ],
	[ c_invoice => boss => query('SELECT count(*) FROM C_Invoice_v') ],
	[ c_bp_group => field => $partners ],    # in a validation rule
	[ c_allocationline => boss => $paid ],    # in a function
	[ ad_ref_list => boss => "ai_describe_table('C_Order', 'full')" ],
  )
{
	my ($table, @call) = @$_;
	answer_holds("$table is rewritten", rewrite($table), @call);
}

$node->sql("SELECT add_mask('C_Order', 'DocumentNo')");
answer_holds(
	"the administrator's masks are rewritten",
	rewrite('ai_gateway.mask_override'),
	boss => query('SELECT max(DocumentNo) FROM C_Order')
);

answer_holds(
	'TRUNCATE and reload',
	reload('ad_record_access'),
	books => $partners
);
answer_holds(
	'the same in a partition',
	reload('fact_acct_2024'),
	boss => $facts
);

# Older releases of the ERP lack this table, so a missing one means no rules.
answer_holds(
	'a copy takes the place of a table',
	'CREATE TABLE adempiere.copy (LIKE ad_tablevalrule INCLUDING ALL);'
	  . ' INSERT INTO copy TABLE ad_tablevalrule; DROP TABLE ad_tablevalrule;'
	  . ' ALTER TABLE copy RENAME TO ad_tablevalrule',
	field => $orders
);

answer_holds(
	'a partition is dissolved',
	'CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE fact_acct_2025;'
	  . ' DROP TABLE fact_acct_2025; INSERT INTO fact_acct TABLE kept',
	boss => $facts
);

is_deeply(
	ask_during(
		'ALTER TABLE ad_user RENAME birthday TO born;'
		  . " UPDATE ad_column SET columnname = 'Born' WHERE columnname = 'Birthday'",
		boss => query('SELECT count(Born), count(*) > 0 FROM AD_User')
	)->{rows},
	[ [ 0, JSON::PP::true ] ],
	'a column keeps its mask as it is renamed'
);

$node->sql(<<'SQL');
CREATE FUNCTION adempiere.forgiving() RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT count(*) FROM C_AllocationHdr);
EXCEPTION WHEN OTHERS THEN
	RETURN -1;
END $$;
CREATE FUNCTION adempiere.in_worker(numeric) RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
	RETURN (SELECT count(*) FROM C_AllocationHdr);
END $$;
CREATE FUNCTION adempiere.fickle() RETURNS bigint LANGUAGE plpgsql VOLATILE AS $$
BEGIN
	RETURN (SELECT count(*) FROM C_AllocationHdr);
END $$;
INSERT INTO AD_TableValRule (AD_Client_ID, AD_Table_ID, Code)
SELECT 10, AD_Table_ID, code
  FROM (VALUES ('C_Location', 'forgiving() > 0'), ('C_OrderLine', 'in_worker(Line) > 0'), ('C_DocType', 'fickle() > 0'))
	   v (TableName, code)
  JOIN AD_Table USING (TableName);
SQL
answer_holds(
	'a function that catches every error',
	rewrite('c_allocationhdr'),
	boss => query('SELECT count(*) FROM C_Location')
);

{
	my $session = session($node, $root);
	my $lines = query('SELECT count(*) FROM C_OrderLine');
	my $usual = ask(session($node, 'boss'), $lines);

	$session->query_safe(<<'SQL');
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off; SET enable_indexscan = off; SET enable_bitmapscan = off;
SET SESSION AUTHORIZATION boss;
SQL
	$migration->query_safe('BEGIN; ' . rewrite('c_allocationhdr'));
	send_call($session, $lines);
	await_waiter($node);
	is(
		$node->sql(
			"SELECT DISTINCT backend_type FROM pg_stat_activity WHERE wait_event = 'relation'"
		),
		'parallel worker',
		'it is a worker that waits'
	);
	$migration->query_safe('COMMIT');
	is_deeply(result_of($session), $usual, 'a function in a parallel worker');
	$session->query_safe('RESET SESSION AUTHORIZATION; RESET ALL');
}

{
	my $session = session($node, 'boss');

	$session->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	$node->sql(rewrite('c_allocationhdr'));
	like(
		ask($session, query('SELECT count(*) FROM C_DocType'))
		  ->{error}{message},
		qr/"c_allocationhdr" was altered/,
		"a volatile function is not left to the caller's old snapshot"
	);
	$session->query_safe('COMMIT');
}

# Two calls a minute, and a signature that can be used once.
$node->add_agent('desk', 111, calls_per_minute => 2, timeout => '3 min');
my $key = $node->json("SELECT add_person('desk', 'South Rep')")->{key};
for my $table ('ai_gateway.person', 'ad_role')
{
	my $time = time . '.' . ++$serial;
	my $signature = "104:$time:"
	  . hmac_sha256_hex("desk\n104\n$time\nai_open_session\n", $key);

	is(
		ask_during(rewrite($table),
			desk => "ai_open_session(signature => '$signature')")->{status},
		'Success',
		"a signed call that writes gets past $table, counted once"
	);
}
is(
	$node->sql(
		"SELECT (SELECT count(*) FROM session), (SELECT count(*) FROM audit_calls WHERE agent = 'desk')"
	),
	'2|2',
	'each has written once, and is audited once'
);

# The next migration is always in the queue already.  The call keeps its place there,
# as deadlock_timeout is long.
{
	my @turns = ($migration, $node->background_psql('postgres'));
	my $session = session($node, $root);

	$session->query_safe(
		"SET deadlock_timeout = '1h'; SET SESSION AUTHORIZATION boss");
	my $pid = $session->query_safe('SELECT pg_backend_pid()');
	my $usual = ask($session, $orders);
	my $in_call =
	  "SELECT count(*) FROM pg_stat_activity WHERE pid = $pid AND state = 'active'";
	my $rounds = 0;

	$turns[0]->query_safe('BEGIN; ' . rewrite('c_order'));
	send_call($session, $orders);
	await_waiter($node);
	while ($rounds++ < 10 && $node->sql($in_call))
	{
		$turns[1]->query_until(qr/sent/,
			"\\echo sent\nBEGIN; " . rewrite('c_order') . ";\n");
		$node->await(
			"SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND mode = 'AccessExclusiveLock'"
		);
		$turns[0]->query_safe('COMMIT');
		@turns = reverse @turns;
		$turns[0]->query_safe('SELECT 1');
	}
	cmp_ok($rounds, '<=', 10,
		'a call gets through a steady run of migrations');
	$turns[0]->query_safe('COMMIT');
	is_deeply(result_of($session), $usual, 'with the right answer');
	$session->query_safe('RESET SESSION AUTHORIZATION; RESET ALL');
	$_->quit for grep { $_ != $migration } @turns;
}

# The call holds C_Order and has waited for C_Invoice past its own check for a deadlock.
{
	my $session = session($node, 'boss');
	my $both =
	  query('SELECT count(*) FROM C_Order JOIN C_Invoice USING (C_Order_ID)');
	my $usual = ask($session, $both);

	$migration->query_safe('BEGIN; ' . rewrite('c_invoice'));
	send_call($session, $both);
	await_waiter($node, 'c_invoice');
	$migration->query_safe('SELECT pg_sleep(1.2)');
	my (undef, $failed) = $migration->query(rewrite('c_order'));
	ok(!$failed,
		'a waiting call gives way to a migration that wants its locks');
	$migration->{stderr} = '';
	$migration->query_safe('COMMIT');
	is_deeply(result_of($session), $usual, 'and is answered afterwards');
}

# The server log has a line for each time that the query gets as far as the latch.
$node->sql(<<'SQL');
CREATE FUNCTION adempiere.latch() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
	RAISE LOG 'at the latch';
	PERFORM pg_advisory_xact_lock(1);
	RETURN (SELECT count(*) > 0 FROM C_AllocationHdr);
END $$;
INSERT INTO AD_TableValRule (AD_Client_ID, AD_Table_ID, Code)
SELECT 10, AD_Table_ID, '(SELECT latch())' FROM AD_Table WHERE TableName = 'M_Product';
SQL
is(
	ask_during(
		'SELECT pg_advisory_xact_lock(1); ANALYZE m_product, c_allocationhdr; '
		  . rewrite('c_payment'),
		boss => query('SELECT count(*) FROM M_Product')
	)->{rows}[0][0],
	9,
	'a query runs on through ANALYZE and the rewriting of other tables'
);
is(
	scalar(
		() =
		  PostgreSQL::Test::Utils::slurp_file($node->logfile) =~
		  /LOG: +at the latch/g
	),
	1,
	'without starting again'
);

$node->add_agent('hasty', 102, timeout => '1200 ms');
for ([ c_order => '57014|55P03' ], [ 'ai_gateway.agent' => '55P03' ])
{
	my ($table, $codes) = @$_;
	my $session = session($node, 'hasty');

	$session->query_safe('SET statement_timeout = 0');
	$migration->query_safe("BEGIN; LOCK $table");
	like(ask($session, $orders)->{error}{code},
		qr/^($codes)$/, "the wait for $table has a limit");
	$migration->query_safe('COMMIT');
}

{
	my $session = session($node, $root);

	$session->query_safe(
		"SET deadlock_timeout = '1h'; SET statement_timeout = '1 min'; SET SESSION AUTHORIZATION hasty"
	);
	$migration->query_safe('BEGIN; LOCK ai_gateway.agent');
	is(ask($session, $orders)->{error}{code},
		'55P03', 'whatever deadlock_timeout is');
	$migration->query_safe('COMMIT');
	$session->query_safe('RESET SESSION AUTHORIZATION; RESET ALL');
}

# An administrative function asks to be run again.
for (
	[
		ad_record_access =>
		  "SELECT row_rules FROM agent_reach('books') WHERE table_name = 'C_BPartner'"
	],
	[
		ad_ref_table =>
		  "BEGIN; SELECT create_agent('new', '102') ->> 'tables'; ROLLBACK"
	],
  )
{
	my ($table, $sql) = @$_;
	my $session = session($node, $root);

	$migration->query_safe('BEGIN; ' . rewrite($table));
	$session->query_until(qr/sent/, "\\echo sent\n$sql;\n");
	await_waiter($node);
	$migration->query_safe('COMMIT');
	$session->query('');
	like(
		$session->{stderr},
		qr/"$table" was altered/,
		"$sql, while $table is rewritten"
	);
	$session->{stderr} = '';
}

my $standby =
  start_standby($node, 'standby', 'ai_gateway.max_standby_lag = -1');
answer_holds(
	'a rule table on a standby', rewrite('ad_record_access'),
	books => $partners,
	$standby
);
answer_holds(
	'a data table on a standby',
	rewrite('c_order'),
	boss => $orders,
	$standby
);

# A primary would first have its worker seal the chain, and so wait elsewhere.
cmp_ok(
	ask_during(
		rewrite('ai_gateway.audit_chain'),
		$root => 'verify_audit()',
		$standby
	)->{entries},
	'>', 0,
	'verify_audit reads the chain'
);

$_->quit for $migration, map { values %$_ } values %sessions;
done_testing();
