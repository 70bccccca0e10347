# Release 1.0, with its own library, is used and then upgraded by the steps of docs/operations.md.
use strict;
use warnings;

use File::Basename qw(dirname);
use Gateway;
use History qw(check_history make_history stored_rows);
use PostgreSQL::Test::Utils qw(run_command slurp_file);
use Takeover qw(users_of_domain_check users_of_erp_triggers);
use Test::More;

my $old_bindir = $ENV{BINDIR_AT_9ade025}
  or plan skip_all => 'these sources came without their history';
my ($old_tree) = $old_bindir =~ m{^(.*/stage\.\w+)/};
my $new_settings = slurp_file(delete $ENV{TEMP_CONFIG});

my $node = Gateway->new('upgrade', install_path => dirname($old_bindir));
$node->init_gateway;
$node->start;
my $facts = make_history($node->load_erp, "$old_tree/tree");
is(
	$node->sql(
		'SELECT extversion FROM pg_extension ORDER BY oid DESC LIMIT 1'),
	'1.0',
	'it starts as 1.0'
);

# An agent whose two roles share the list that 1.0 drew, and one that has expired.
$node->sql(<<'SQL');
SELECT create_agent('twofold', 'Support', other_roles => '{Warehouse}');
SELECT create_agent('lapsed', 'North Sales', expires => '1 microsecond');
SQL

sub readable_by_twofold
{
	return $node->sql(<<'SQL');
SELECT role_id, count(*) FROM agent, unnest(role_ids) role_id, agent_reach(name, role_id)
 WHERE name = 'twofold' AND readable GROUP BY role_id ORDER BY role_id
SQL
}

# Orders for which 1.0 chose fewer defaults, and which it did not price.
$node->sql(<<'SQL');
SELECT create_agent('orderer', 'North Sales');
SELECT grant_draft('orderer', 'C_Order');
SQL
my ($to_approve, $to_reject, $to_withdraw) = map {
	$node->call(
		'orderer',
		qq{ai_draft('C_Order', '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y",
		    "lines": [{"M_Product_ID": 1005, "QtyOrdered": $_}]}', 'key $_')}
	)
} 1 .. 3;

# What a site has built on top.
$node->sql(<<'SQL');
CREATE ROLE chief LOGIN IN ROLE ai_gateway_admin;
CREATE ROLE monitor LOGIN;
GRANT EXECUTE ON FUNCTION checkup TO monitor;
GRANT SELECT ON agent TO monitor;
CREATE VIEW public.risks AS SELECT * FROM checkup();
CREATE VIEW public.busy AS SELECT agent, calls FROM audit_by_agent;
SQL

# Every call is rolled back, and leaves no more than its audit row.
my %CALLS = (
	clerk => [
		q{ai_secure_query('SELECT * FROM C_BPartner', max_rows => 1)},
		q{ai_secure_query('SELECT nme FROM C_BPartner')},
		q{ai_whoami()},
		q{ai_health()},
		q{ai_list_tools()},
		q{ai_check_tool('ai_secure_query', '{"sql": "TABLE C_Payment"}')},
		q{ai_call_tool('ai_query_orders')},
		q{ai_list_tables('sales order', 1)},
		q{ai_describe_table('C_Order')},
		q{ai_describe_table('C_Order', 'full')},
		q{ai_search_windows('order')},
		q{ai_describe_window('Sales Order')},
		q{ai_model_metadata('json', '{C_Order}')},
		q{ai_search_records('C_Order', NULL, 'DocumentNo', NULL, 1, 0, 'C_OrderLine($select=Line)')},
		q{ai_record_context('Sales Order', 10001)},
		q{ai_chart_context('Orders by Status')},
		q{ai_list_reports()},
		q{ai_run_report('Open Items', '{"IsSOTrx": "Y"}')},
		q{ai_open_session()},
		q{ai_validate_session(ai_open_session() ->> 'session')},
		q{ai_close_session(ai_open_session() ->> 'session')},
		q{ai_set_window_context(1, 'Sales Order', record_id => 10001, session => s), ai_window_context(session => s)
		    FROM json_extract_path_text(ai_open_session(), 'session') s},
		q{ai_draft('C_BPartner', '{"Value": "ash", "Name": "Ash Yard"}')},
		q{ai_draft_status(1)},
	],
	chief => [
		q{create_agent('passing', 'North Sales')},
		q{alter_agent('seller', max_rows => 5)},
		q{add_person('seller', 'North Rep')},
		q{grant_draft('clerk', 'C_Order')},
		q{run_as('seller', 'SELECT 1')},
		q{reject_draft(1, 'no')},
		qq{approve_draft(1, '$facts->{digest}')},
		q{verify_audit()},
	]
);

sub paths_in
{
	my ($value, $path) = @_;

	return map { paths_in($_, "$path\[]") } @$value if ref $value eq 'ARRAY';
	return () if ref $value ne 'HASH';
	return
	  map { ("$path.$_", paths_in($value->{$_}, "$path.$_")) } keys %$value;
}

sub result_keys
{
	my %keys;

	for my $login (keys %CALLS)
	{
		for my $call (@{ $CALLS{$login} })
		{
			my ($out, $err) = $node->as($login,
				"BEGIN; SELECT json_agg(r) FROM (SELECT $call) r; ROLLBACK");

			die "$call: $err" if $err =~ /ERROR/;
			$keys{$_} = 1 for paths_in(JSON::PP::decode_json($out), $call);
		}
	}
	return \%keys;
}

# A line for each argument of each function that a role may call, and for each column that it may read.
sub interface
{
	return { map { $_ => 1 } split /\n/, $node->sql(<<'SQL') };
WITH roles AS (SELECT unnest('{public,ai_gateway_admin,ai_gateway_auditor,ai_gateway_approver,monitor}'::text[]) AS role)
SELECT role, proname, n, concat(pg_get_function_result(oid), ' ', proargnames[n], ' ', proargtypes[n - 1]::regtype,
								' DEFAULT ' || pg_get_function_arg_default(oid, n))
  FROM roles, pg_proc, generate_series(0, pronargs) n
 WHERE pronamespace = 'ai_gateway'::regnamespace AND has_function_privilege(role, oid, 'EXECUTE')
UNION ALL
SELECT role, relname, attnum, attname || ' ' || atttypid::regtype
  FROM roles, pg_class c JOIN pg_attribute ON attrelid = c.oid
 WHERE relnamespace = 'ai_gateway'::regnamespace AND relkind IN ('r', 'v') AND has_table_privilege(role, c.oid, 'SELECT')
SQL
}

sub missing_from
{
	my ($new, $old) = @_;
	return [ sort grep { !$new->{$_} } keys %$old ];
}

# A second database, with a name in its audit and in an archive.
$node->sql('CREATE DATABASE archived');
my $archived = $node->in_database('archived')->load_erp;
$archived->add_agent('asker', 102);
$archived->query('asker', "SELECT 'Ida Quill'");
my $archive = $archived->json('SELECT archive_audit(now())')->{table};
$archived->query('asker', "SELECT 'Ida Quill'");
my $saved_head = $archived->json('SELECT verify_audit()')->{head};

my $superuser = $node->sql('SELECT user');
is_deeply(users_of_domain_check($node, 'chief'),
	[$superuser], "on 1.0 an administrator's code runs as a superuser");
is_deeply(users_of_erp_triggers($node),
	[$superuser], "and so do the ERP's triggers");

my ($old_keys, $old_interface) = (result_keys(), interface());
$node->sql('SELECT verify_audit()');
my $old_rows = stored_rows($node);
my $old_reach = readable_by_twofold();

$node->stop;
delete $node->{_install_path};
$node->append_conf('postgresql.conf', $new_settings);
$node->start;

for my $try (
	[ clerk => 'ai_whoami()' ],
	[ chief => "open_table('AD_ChangeLog')" ],
	[ chief => 'verify_audit()' ]
  )
{
	like(
		($node->as($try->[0], "SELECT $try->[1]"))[1],
		qr/this database has version 1\.0.*ALTER EXTENSION ai_gateway UPDATE/s,
		"before the update, $try->[1] names the command"
	);
}

is($node->complaint('ALTER EXTENSION ai_gateway UPDATE'), '', 'it updates');
my $new_rows = stored_rows($node);
is_deeply({ %$new_rows{ keys %$old_rows } },
	$old_rows, 'every table and sequence is as it was');

# Left out, this argument means what it did; given as NULL, it now draws a warning.
delete $old_interface->{
	'ai_gateway_admin|alter_agent|5|json expires interval DEFAULT NULL::interval'
};
is_deeply(missing_from(interface(), $old_interface),
	[], 'every role keeps its functions, arguments and columns');
is_deeply(missing_from(result_keys(), $old_keys),
	[], 'every result keeps its keys');
cmp_ok(keys %$old_keys, '>', 500, 'of which there are many');

is(readable_by_twofold(), $old_reach, 'a shared list keeps its meaning');
$node->sql("SELECT alter_agent('twofold', clear => '{tables}')");
isnt(readable_by_twofold(), $old_reach, 'until it is drawn again');
is(
	$node->sql(
		"SELECT rolvaliduntil = expires FROM agent JOIN pg_roles ON rolname = name WHERE name = 'lapsed'"
	),
	't',
	"an expired agent's password has ended"
);

is($node->sql('SELECT count(*) > 0 FROM public.risks, public.busy'),
	't', "the site's views still work");
{
	local %ENV = $node->_get_env;
	my ($dump) =
	  run_command([ 'pg_dump', '--schema-only', $node->connstr('postgres') ]);

	like(
		$dump,
		qr/GRANT SELECT ON TABLE ai_gateway\.agent TO monitor/,
		"a dump still has the site's grants"
	);
	like(
		$dump,
		qr/GRANT SELECT ON TABLE adempiere\.ad_table TO ai_gateway_tool/,
		'and has ours on the ERP'
	);
}

is_deeply(users_of_domain_check($node, 'chief'),
	[], "the administrator's code does not run");
is_deeply(users_of_erp_triggers($node),
	['ai_gateway_writer'], 'triggers fire as the writer');
check_history($node, $facts, 'after the update');

is(
	$node->call(
		'orderer',
		q{ai_draft('C_Order', '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y",
		    "lines": [{"M_Product_ID": 1005, "QtyOrdered": 1}]}', 'key 1', NULL, NULL, NULL)}
	)->{digest},
	$to_approve->{digest},
	'a retry finds a draft of 1.0'
);
is(
	$node->complaint(
		"SELECT approve_draft($to_approve->{draft_id}, '$to_approve->{digest}')"
	),
	'',
	'an order of 1.0 is approved by its old digest'
);
is($node->sql('SELECT m_product_id, qtyordered FROM i_order'),
	'1005|1', 'and is staged');
$node->sql("SELECT reject_draft($to_reject->{draft_id}, 'no')");
$node->call('orderer', "ai_withdraw_draft($to_withdraw->{draft_id})");
is_deeply(
	[
		map { $_->{state} }
		  @{ $node->call('orderer', 'ai_list_drafts()')->{drafts} }
	],
	[qw(withdrawn rejected approved)],
	'the others are rejected and withdrawn'
);

$archived->sql('ALTER EXTENSION ai_gateway UPDATE');
is_deeply(
	[
		@{
			$archived->json("SELECT erase_from_audit('ida quill', 'asked')")
		}{qw(rows archived_rows)}
	],
	[ 1, 1 ],
	'a text is erased from the rows and archives of 1.0'
);
is(
	$archived->sql(
		"SELECT aig_querysql FROM $archive WHERE aig_agent = 'asker'"),
	"SELECT '[erased]'",
	'and is gone'
);
is_deeply(
	[
		@{ $archived->json("SELECT verify_audit('$saved_head')") }
		  {qw(first_broken archive_entries)}
	],
	[ undef, 2 ],
	'they verify against a head of 1.0'
);
$archived->sql("UPDATE $archive SET aig_rowcount = 5");
is($archived->json('SELECT verify_audit()')->{first_broken}{archive},
	$archive, 'an edit of that archive shows');

done_testing();
