# What a hot standby answers, and when it refuses.
use strict;
use warnings;

use Gateway;
use Replicas qw(start_standby await_journal);
use Test::More;

my $primary = Gateway->start_erp('primary', 'autovacuum = off');

$primary->sql('\i test/sample/prices.sql');
$primary->add_agent($_, 'North Sales') for qw(bot leaver);
$primary->sql(
	q{SELECT grant_draft('bot', 'C_Order');
	  SELECT publish_query('partners', 'The partners.', 'SELECT Name FROM C_BPartner ORDER BY 1')}
);
my $session = $primary->call('bot', 'ai_open_session()')->{session};
my $draft =
  q{ai_draft('C_Order', '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y",
	"lines": [{"M_Product_ID": 1005, "QtyOrdered": 2}]}')};
my $set_context =
  "ai_set_window_context(1, 'Sales Order', session => '$session')";

$primary->call('bot', $_) for $draft, $set_context;

my $standby = start_standby($primary, 'standby');

sub comparable
{
	my ($result) = @_;

	delete @$result{qw(audit_id elapsed_ms generatedAt left)};
	return $result;
}

my $order =
  $primary->query('bot',
	q{SELECT min(C_Order_ID) FROM C_Order WHERE IsSOTrx = 'Y'})->{rows}[0][0];
my @reading = (
	q{ai_secure_query('SELECT Name, TaxID, count(o.*) FROM C_BPartner LEFT JOIN C_Order o USING (C_BPartner_ID) GROUP BY 1, 2 ORDER BY 1')},
	q{ai_whoami()},
	q{ai_list_tables('purchase order')},
	q{ai_describe_table('C_Order')},
	q{ai_search_windows('order')},
	q{ai_describe_window('Sales Order')},
	q{ai_model_metadata('edmx')},
	q{ai_search_records('C_Order', filter => 'IsSOTrx eq true')},
	"ai_record_context('Sales Order', $order)",
	q{ai_chart_context('Orders by Status')},
	q{ai_find('ankhor bilders')},
	"ai_record_history('C_Order', $order)",
	q{ai_list_functions()},
	q{ai_list_measures()},
	q{ai_measure('{sales}', '{year}')},
	q{ai_list_reports()},
	q{ai_run_report('Open Items')},
	q{ai_list_tools()},
	q{ai_check_tool('ai_secure_query', '{"sql": "SELECT * FROM AD_ChangeLog"}')},
	q{ai_call_tool('ai_query_partners')},
	q{ai_price('Anchor Builders', 'Claw Hammer', '3', '2025-06-01')},
	q{ai_draft_schema('C_Order')},
	q{ai_draft_status(1)},
	q{ai_list_drafts()},
	"ai_validate_session('$session')",
	"ai_window_context(1, session => '$session')"
);
my @of_accounting = (
	q{ai_trial_balance('2024-01-01', '2024-12-31')},
	q{ai_financial_report()}
);
my @writing = (
	$draft, 'ai_withdraw_draft(1)', $set_context, 'ai_open_session()',
	"ai_close_session('$session')"
);

is(
	join(',',
		sort map { /^(\w+)/ } @reading, @of_accounting,
		@writing, 'ai_export',
		'ai_health'),
	$primary->sql(
		q{SELECT string_agg(proname, ',' ORDER BY proname) FROM pg_proc WHERE proname LIKE 'ai\_%'}
	),
	'every tool is tried here'
);

for my $call (@reading)
{
	my ($tool) = $call =~ /^(\w+)/;
	my $answer = comparable($standby->call('bot', $call));

	is_deeply(
		[ $answer->{status}, $answer ],
		[ 'Success', comparable($primary->call('bot', $call)) ],
		"$tool answers as on the primary"
	);
}
like(
	(
		$standby->as(
			'bot',
			q{SELECT ai_export('ai_secure_query', '{"sql": "SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001"}')}
		)
	)[0],
	qr/^"Anchor Builders"\r?$/m,
	'ai_export gives its file'
);
like($standby->call('bot', $_)->{error}{message},
	qr/IsShowAcct/, "$_ is refused to a role without accounting")
  for @of_accounting;
for my $call (@writing)
{
	my ($tool) = $call =~ /^(\w+)/;

	is($standby->call('bot', $call)->{error}{code},
		'25006', "$tool is refused");
}
is($standby->query('bot', 'SELECT * FROM AD_ChangeLog')->{status},
	'PermissionDenied', 'a closed table stays closed');

# A change of the rules reaches a connection whose caches are warm.
{
	my $connection = $standby->connect_as('leaver');
	my $ask = sub {
		return $connection->query_safe(
			q{SELECT ai_secure_query('SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001')}
		);
	};

	like($ask->(), qr/Anchor Builders/, 'a name is readable');
	$primary->sql(q{SELECT add_mask('C_BPartner', 'Name')});
	$primary->wait_for_catchup($standby);
	like($ask->(), qr/\[\["\[REDACTED\]"\]\]/, 'until its mask is replayed');
	$primary->sql(q{SELECT revoke_agent('leaver')});
	$primary->wait_for_catchup($standby);
	like($ask->(), qr/has been revoked/, 'and so is a revocation');
	$connection->quit;
}

sub configure
{
	my ($name, $value) = @_;

	$standby->sql("ALTER SYSTEM SET $name = '$value'");
	$standby->reload;
	$standby->await("SELECT current_setting('$name') = '$value'");
	return;
}

sub outcome
{
	my $result = $standby->query('bot', 'SELECT 1');
	return $result->{error}{code} // $result->{status};
}

# An idle primary makes no lag.
await_journal($standby, $primary);
configure('ai_gateway.max_standby_lag', '3s');
$standby->await(
	q{SELECT clock_timestamp() - pg_last_xact_replay_timestamp() > '4 s'});
is(outcome(), 'Success', 'a standby of an idle primary answers');
ok($standby->call('bot', 'ai_health()')->{standby}, 'its health names it');
is($primary->call('bot', 'ai_health()')->{standby_lag_seconds},
	undef, 'a primary has no lag');

$standby->sql('SELECT pg_wal_replay_pause()');
$primary->query('bot', 'SELECT 1');
$standby->await('SELECT standby_lag() > 3');
is(outcome(), '57P03', 'a standby whose replay is behind refuses');
like(
	$standby->call('bot', 'ai_health()')->{error}{message},
	qr/is \d+\.\ds behind its primary, and the limit is 3s/,
	'and says why'
);
configure('ai_gateway.max_standby_lag', '-1');
is(outcome(), 'Success', 'unless the limit is off');
configure('ai_gateway.max_standby_lag', '3s');
$standby->sql('SELECT pg_wal_replay_resume()');
$standby->await('SELECT standby_lag() < 1');
is(outcome(), 'Success', 'it answers when it has caught up');

await_journal($standby);
is(
	$primary->sql(
		q{SELECT count(*) FROM AIG_QueryAudit WHERE AIG_ErrorCode = '57P03'}),
	2,
	'the refusals are audited'
);

# It has replayed all that it has received, and its receiver keeps trying.
configure('wal_retrieve_retry_interval', '10ms');
$primary->stop;
$standby->await('SELECT standby_lag() > 3');
is(outcome(), '57P03', 'a standby that has lost its primary refuses');
$standby->restart;
is(outcome(), '57P03', 'after a restart too');
$standby->promote;
is(outcome(), 'Success', 'and answers once it is promoted');

done_testing();
