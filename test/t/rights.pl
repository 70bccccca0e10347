# Our code runs with no more rights than it needs, and nobody else's runs with ours.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(slurp_file);
use Takeover qw(users_of_domain_check users_of_erp_triggers);
use Test::More;

my $node = Gateway->start_erp('rights');
my $IN_SCRIPT = 'SET search_path = ai_gateway_internal, ai_gateway;';

$node->sql('CREATE ROLE chief LOGIN IN ROLE ai_gateway_admin');
$node->add_agent('north', 'North Sales');

is(
	$node->sql(
		<<'SQL'), "ai_gateway_reader\nai_gateway_writer", 'no superuser lends its rights');
SELECT DISTINCT proowner::regrole::text FROM pg_proc WHERE pronamespace::regnamespace::text ~ '^ai_gateway' AND prosecdef ORDER BY 1
SQL
is(
	$node->sql(
		<<'SQL'), '', 'what a user can call is in C, and in the public schema');
SELECT proname FROM pg_proc JOIN pg_language l ON l.oid = prolang, unnest('{north,chief,ai_gateway_auditor,ai_gateway_approver}'::text[]) role
 WHERE pronamespace::regnamespace::text ~ '^ai_gateway' AND has_function_privilege(role, pg_proc.oid, 'EXECUTE')
   AND (lanname <> 'c' OR pronamespace <> 'ai_gateway'::regnamespace)
SQL
is($node->sql(<<'SQL'), '', 'and that schema has nothing else');
SELECT proname FROM pg_proc WHERE pronamespace = 'ai_gateway'::regnamespace AND NOT has_function_privilege('chief', oid, 'EXECUTE')
SQL
is(
	$node->sql(
		<<'SQL'), <<'EXPECTED' =~ s/\n\z//r, 'only the writer writes to the ERP, and little');
SELECT role, privilege, string_agg(relname, ' ' ORDER BY relname)
  FROM pg_class, unnest('{ai_gateway_keeper,ai_gateway_reader,ai_gateway_tool,ai_gateway_writer}'::text[]) role,
	   unnest('{INSERT,UPDATE,DELETE,TRUNCATE}'::text[]) privilege
 WHERE relnamespace = 'adempiere'::regnamespace AND relkind = 'r' AND has_table_privilege(role, oid, privilege)
 GROUP BY 1, 2 ORDER BY 1, 2
SQL
ai_gateway_writer|INSERT|ad_session ad_user ad_user_roles i_bpartner i_invoice i_order
ai_gateway_writer|UPDATE|ad_sequence ad_session ad_user ad_user_roles
EXPECTED

is_deeply(users_of_domain_check($node, 'chief'),
	[], "an administrator's domain is not taken for text");
is_deeply(users_of_erp_triggers($node),
	['ai_gateway_writer'], "the ERP's triggers fire as the writer");

is(
	(
		$node->as(
			'chief',
			q{SET row_security = off; SELECT verify_audit(), archive_audit('-infinity')}
		)
	)[1],
	'',
	"a caller's row_security, which a dump turns off, does not stop the keeper"
);

# A temporary view is found, whatever the search path, where the ERP lacks the table.
my $stand_in = <<'SQL';
CREATE FUNCTION pg_temp.tell() RETURNS numeric IMMUTABLE LANGUAGE plpgsql AS
	$$BEGIN RAISE WARNING 'ran as %', current_user; RETURN 0; END$$;
CREATE TEMP VIEW ad_org AS SELECT pg_temp.tell() AS ad_org_id, 0 AS ad_client_id;
GRANT SELECT ON pg_temp.ad_org TO PUBLIC;
SELECT alter_agent('north', orgs => '{0}') IS NOT NULL;
SQL
is_deeply(
	[ $node->as('chief', $stand_in) ],
	[ 't', '' ],
	'an administrator may have temporary objects'
);
$node->sql('ALTER TABLE ad_org RENAME TO away');
my (undef, $refusal) = $node->as('chief', $stand_in);
$node->sql(
	q{ALTER TABLE away RENAME TO ad_org; SELECT alter_agent('north', clear => '{orgs}')}
);
like(
	$refusal,
	qr/a temporary table or view stands in/,
	'but none can stand in for a table of the ERP'
);
unlike($refusal, qr/ran as/, 'and its code does not run');

# Should the keeper be taken over, it cannot get at any role but an agent's.
$node->sql(
	q{CREATE ROLE boss LOGIN SUPERUSER; COMMENT ON ROLE boss IS 'ai_gateway agent of postgres'; CREATE ROLE plain LOGIN}
);
for my $role (qw(boss plain))
{
	for my $call (
		"set_login_password('$role', 'x')", "set_login_limits('$role', 1)",
		"end_connections('$role')", "drop_login_role('$role')"
	  )
	{
		like(
			$node->complaint(
				"SET ROLE ai_gateway_keeper; SELECT ai_gateway_internal.$call"
			),
			qr/was not made by create_agent/,
			"the keeper is refused $call"
		);
	}
}

# The example of docs/adding-a-tool.md, run as the install script would run it.
my ($example, $call, $shown) =
  slurp_file('docs/adding-a-tool.md') =~
  /```pgsql\n(.*?)```.*?```pgsql\nSELECT (.*?);\n```\n```json\n(.*?)```/s;
$node->sql("$IN_SCRIPT $example");
my $expected = JSON::PP::decode_json($shown);
my $answer = $node->call('north', $call);
is_deeply({ %$answer{ keys %$expected } },
	$expected, 'the example tool answers as shown');
is(
	$node->sql(
		"SELECT aig_tool, aig_tablesaccessed FROM aig_queryaudit WHERE aig_queryaudit_uu = '$answer->{audit_id}'"
	),
	'ai_latest_orders|C_Order',
	'it is audited, with what it read'
);
is_deeply(
	$node->call('north',
		q{ai_call_tool('ai_latest_orders', '{"partnerId": "1001", "top": 2}')}
	)->{rows},
	$answer->{rows},
	'it can be called by name'
);
my ($entry) = grep { $_->{name} eq 'ai_latest_orders' }
  @{ $node->call('north', 'ai_list_tools()')->{tools} };
is_deeply(
	[
		@$entry{qw(audience description)},
		$entry->{input_schema}{required},
		sort keys %{ $entry->{input_schema}{properties} }
	],
	[
		'model', "Get a partner's latest orders.",
		['partner_id'], qw(partner_id role_id session signature top)
	],
	'it is in the catalogue'
);
$node->add_agent('narrow', 'North Sales', tools => '{ai_list_tables}');
is($node->call('narrow', $call)->{status},
	'PermissionDenied', 'it needs a grant');
$node->sql(q{SELECT alter_agent('narrow', tools => '{ai_latest_orders}')});
is($node->call('narrow', $call)->{status},
	'Success', 'which an administrator can give');

# A tool that reads for itself.
my %naive = (
	table => 'SELECT count(*) FROM c_order',
	view => 'SELECT count(*) FROM rv_openitem',
	function => 'SELECT invoiceopen(20001, 0)',
	users => 'SELECT count(password) FROM ad_user',
	audit => 'SELECT count(*) FROM ai_gateway.aig_queryaudit',
	keys => 'SELECT count(*) FROM ai_gateway.person',
	catalog => 'SELECT count(*) FROM pg_authid',
	dictionary => 'SELECT count(*) FROM ad_table'
);
for my $name (sort keys %naive)
{
	$node->sql(<<"SQL");
$IN_SCRIPT
CREATE FUNCTION tool_$name() RETURNS json LANGUAGE plpgsql STABLE AS \$\$
BEGIN PERFORM run_query('SELECT 1'); RETURN json_build_object('n', ($naive{$name})); END \$\$;
CALL declare_tool('ai_$name', 'Naive.');
SQL
	like(
		$node->call('north', "ai_$name()")->{error}{message} // 'answered',
		$name eq 'dictionary'
		? qr/^answered/
		: qr/^permission denied for (table|view)/,
		"a tool's own reading of: $name"
	);
}

# A migration makes a table anew, or a restore leaves the privileges out.
$node->sql(
	'REVOKE ALL ON SCHEMA adempiere FROM ai_gateway_tool; REVOKE ALL ON ad_column FROM ai_gateway_tool'
);
is($node->call('north', "ai_describe_table('C_Order')")->{status},
	'Success', 'a tool gets its lost privileges back');
$node->append_conf('postgresql.conf', 'max_worker_processes = 0');
$node->restart;
$node->sql('REVOKE ALL ON ad_user FROM ai_gateway_keeper, ai_gateway_writer');
is(($node->as('chief', q{SELECT create_agent('late', 'North Sales')}))[1],
	'', 'so does an administrative function');

done_testing();
