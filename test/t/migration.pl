# The ERP changes its schema under a connected agent.  To change a column's type,
# iDempiere drops the views that depend on it, and then creates them again.
# It also changes its rules while the agent's calls are in a lull (policy/lull.c).
use strict;
use warnings;

use Gateway qw(literal);
use History qw(make_history);
use JSON::PP qw(decode_json);
use Test::More;

my $node = Gateway->start_erp('migration', 'max_prepared_transactions = 1');
make_history($node);
$node->add_agent('bot', 'North Sales', timeout => '3 min');
my $bot = $node->connect_as('bot');

sub ask
{
	my ($sql) = @_;
	my $result =
	  decode_json(
		$bot->query_safe('SELECT ai_secure_query(' . literal($sql) . ')'));

	return $result->{rows} // $result->{error}{message};
}

# Without CASCADE, so that it would fail on any object of ours.
sub retype
{
	my (@changes) = @_;
	my @views = split /\n/,
	  $node->sql(
		"SELECT oid::regclass FROM pg_class WHERE relnamespace = 'adempiere'::regnamespace AND relkind = 'v' ORDER BY oid"
	  );

	return join ";\n", 'SET search_path = adempiere',
	  'DROP VIEW ' . join(', ', @views),
	  (map { "ALTER TABLE $_" } @changes), (
		map {
			"CREATE VIEW $_ AS " . $node->sql("SELECT pg_get_viewdef('$_')")
		} @views
	  );
}

my @queries = (
	'SELECT Value, Name, TaxID, BPTaxID FROM RV_BPartner ORDER BY C_BPartner_ID, AD_User_ID',
	'SELECT DocumentNo, GrandTotal FROM C_Invoice_v ORDER BY 1, 2',
	'SELECT DocumentNo FROM C_Invoice WHERE C_Invoice_ID < 10020 ORDER BY 1'
);
my @usual = map { ask($_) } @queries;
is_deeply(
	[ @{ $usual[0][0] }[ 1 .. 3 ] ],
	[ ('[REDACTED]') x 3 ],
	'a view is masked'
);
cmp_ok(scalar @{ $usual[1] }, '>', 0, 'another has rows');

sub answers_hold
{
	my ($what) = @_;
	return is_deeply([ map { ask($_) } @queries ], \@usual, $what);
}

$node->sql(
	retype(
		'c_bpartner ALTER taxid TYPE varchar(200), ALTER name TYPE text',
		'c_invoice ALTER documentno TYPE varchar(255), ALTER c_invoice_uu TYPE varchar(36)'
	)
);
answers_hold('wider columns, secret ones too');

$node->sql(
	retype(
		'c_invoice ALTER ad_org_id TYPE numeric(12), ALTER c_invoice_id TYPE numeric(12)',
		'ad_role ALTER name TYPE varchar(255)',
		'ad_role_orgaccess ALTER ad_org_id TYPE numeric(12)',
		'ad_column ALTER columnname TYPE varchar(255)'
	)
);
answers_hold('columns that the rules filter on, or are read from');

$node->sql(
	retype(
		'c_invoice ALTER ad_client_id TYPE bigint, ALTER ad_org_id TYPE integer'
	)
);
answers_hold('keys of another type');

$bot->query_safe('BEGIN');
ask($queries[0]);
is(
	$node->complaint(
		"SET lock_timeout = '1min';"
		  . retype(
			'c_bpartner ALTER value TYPE text, ALTER ad_org_id TYPE numeric(12)',
			'ad_role ALTER name TYPE text'
		  )
	),
	'',
	"an agent's open transaction holds up no migration"
);
answers_hold('and goes on afterwards');
$bot->query_safe('COMMIT');

# The call has begun, and waits for a view that will be another.
my $migration = $node->background_psql('postgres');
my $script = retype('c_bpartner ALTER taxid TYPE text');
$migration->query_safe("BEGIN; $script");
$bot->query_until(qr/sent/,
	"\\echo sent\nSELECT ai_secure_query('$queries[0]') AS result \\gset\n");
$node->await('SELECT count(*) > 0 FROM pg_locks WHERE NOT granted');
$migration->query_safe('COMMIT');
$migration->quit;
is_deeply(decode_json($bot->query_safe("SELECT :'result'"))->{rows},
	$usual[0], 'a call during a migration waits, and is answered');

# The tools look a view up by its name, and so does a hint.
for my $call ("ai_describe_table('RV_BPartner')",
	"ai_list_tables('partner')", "ai_secure_query('TABLE RV_BPartnr')")
{
	my $timeless = "SELECT ${call}::jsonb - 'elapsed_ms' - 'audit_id'";
	my $usual = $bot->query_safe($timeless);

	$migration = $node->background_psql('postgres');
	$migration->query_safe("BEGIN; $script");
	$bot->query_until(qr/sent/, "\\echo sent\n$timeless AS result \\gset\n");
	$node->await('SELECT count(*) > 0 FROM pg_locks WHERE NOT granted');
	$migration->query_safe('COMMIT');
	$migration->quit;
	is($bot->query_safe("SELECT :'result'"), $usual, "so is $call");
}

# Migrations and calls race each other freely.
{
	my $scripts = join "\n",
	  map { 'BEGIN; ' . retype($_) . '; COMMIT;' } (
		'c_invoice ALTER grandtotal TYPE numeric USING grandtotal + 0',
		'ad_role_orgaccess ALTER ad_org_id TYPE numeric(12) USING ad_org_id + 0',
		'ad_column ALTER columnname TYPE text USING columnname || \'\'',
		'c_bpartner ALTER taxid TYPE text USING taxid || \'\''
	  );
	my @wrong;

	$migration = $node->background_psql('postgres');
	for (1 .. 10)
	{
		$migration->query_until(qr/sent/, "\\echo sent\n$scripts\n");
		push @wrong, grep { !eq_array($_, \@usual) }
		  map {
			[ map { ask($_) } @queries ]
		  } 1 .. 5;
	}
	is_deeply(\@wrong, [], 'every answer is right under a run of migrations');
	is($migration->query_safe("SELECT 'done'"), 'done',
		'none of which fails');
	$migration->quit;
}

$node->sql('DROP VIEW rv_bpartner');
like(ask($queries[0]), qr/rv_bpartner/i, 'a view that is gone is an error');
$node->sql(<<'SQL');
CREATE VIEW adempiere.rv_bpartner AS
SELECT ad_client_id, ad_org_id, c_bpartner_id, NULL::numeric AS ad_user_id, taxid AS value, name, taxid, taxid AS bptaxid FROM c_bpartner
SQL
is_deeply(
	ask($queries[0])->[0],
	[ ('[REDACTED]') x 4 ],
	'its new definition is masked by what it reads now'
);

is($node->sql(<<'SQL'), '', 'no object of ours depends on one of the ERP');
SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend
 WHERE (pg_identify_object(refclassid, refobjid, 0)).schema = 'adempiere'
   AND (pg_identify_object(classid, objid, 0)).identity ~ 'ai_gateway\.'
SQL

my $erp = $node->background_psql($node->database);
my $revoke =
  q{UPDATE ad_user_roles SET isactive = 'N' WHERE ad_role_id = 103};
my $restore = $revoke =~ s/'N'/'Y'/r;
my $call = q{SELECT run_as('bot', 'SELECT 1')};
my $refusal = qr/does not hold the role/;

# The first call compiles the rules, the second confirms them, the third need not.
sub enter_lull
{
	ref ask('SELECT 1') or die 'no answer' for 1 .. 3;
	return;
}

sub binds
{
	my ($what, $before, $change) = @_;

	$erp->query_safe($before);
	enter_lull();
	$erp->query_safe($change);
	like(ask('SELECT 1'), $refusal, "a lull ends with a change $what");
	$erp->query_safe($restore);
	return;
}

# Any commit, the worker's too, may end the lull before we have looked.
$node->add_agent('hasty', 'North Sales', timeout => '1 s');
my $hasty = $node->connect_as('hasty');
my $unread;
for (1 .. 10)
{
	$hasty->query_safe(q{SELECT ai_secure_query('SELECT 1');} x 3);
	$erp->query_safe('BEGIN; LOCK ad_user_roles');
	$unread =
	  $hasty->query_safe(q{SELECT ai_secure_query('SELECT 1')}) =~ /Success/;
	$erp->query_safe('ROLLBACK');
	last if $unread;
}
ok($unread, 'in a lull, the rules are not read again');
$hasty->quit;

binds('that is committed', 'SELECT', $revoke);
binds('that was begun before it', "BEGIN; $revoke", 'COMMIT');
binds(
	'that was prepared',
	"BEGIN; $revoke; PREPARE TRANSACTION 'p'",
	q{COMMIT PREPARED 'p'}
);
binds(
	'before a call in one transaction',
	'SELECT',
	"BEGIN; $revoke; $call; COMMIT"
);
binds(
	'after a call in one transaction',
	'SELECT',
	"BEGIN; $call; $revoke; COMMIT"
);
binds('by a trigger on the audit', <<"SQL", $call);
CREATE FUNCTION public.revoke() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = adempiere
AS \$\$ BEGIN $revoke; RETURN NULL; END \$\$;
CREATE TRIGGER revoke AFTER INSERT ON aig_queryaudit
FOR EACH ROW WHEN (NEW.aig_tool = 'run_as') EXECUTE FUNCTION public.revoke()
SQL
$erp->query_safe('DROP TRIGGER revoke ON aig_queryaudit');

$erp->query_safe("$call;" x 3);
like($erp->query_safe("BEGIN; $revoke; $call; ROLLBACK"),
	$refusal, "a transaction's own change binds its call");

binds(
	'that writes no WAL',
	'ALTER TABLE ad_user_roles SET UNLOGGED',
	"BEGIN; $call; $revoke; COMMIT"
);

$erp->quit;
$bot->quit;
done_testing();
