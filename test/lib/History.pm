# Has all that history.sql did come through a restore or an upgrade?
package History;

use strict;
use warnings;

use Digest::SHA qw(hmac_sha256_hex);
use Exporter 'import';
use PostgreSQL::Test::Utils qw(run_command);
use Test::More;
use Time::HiRes qw(time);

our @EXPORT_OK =
  qw(check_history check_journal definitions empty_columns make_history stored_rows);

# With the sources of an earlier release, as that release did.
sub make_history
{
	my ($node, $tree) = @_;
	return $node->json('\i ' . ($tree // '.') . '/test/lib/history.sql');
}

# A digest of each table, and the state of each sequence.
sub stored_rows
{
	my ($node) = @_;

	return $node->json(<<'SQL');
SET TimeZone = 'UTC';
SELECT json_object_agg(relname, (xpath('//rows/text()', query_to_xml(
		CASE relkind WHEN 'S' THEN format('SELECT last_value AS rows FROM %s', oid::regclass)
		ELSE format('SELECT md5(string_agg(r, '''' ORDER BY r)) AS rows FROM %s t, textin(jsonb_out(jsonb_strip_nulls(to_jsonb(t)) - ''{role_id,admitted,password_sign_in,must_resolve,personal_data}''::text[])) r WHERE to_jsonb(t) -> ''is_stock'' IS DISTINCT FROM ''true''', oid::regclass) END,
		false, false, '')))[1])
  FROM pg_class WHERE relnamespace = 'ai_gateway'::regnamespace AND relkind IN ('r', 'S')
SQL
}

# The columns in which only stock rows have a value, if any do.
sub empty_columns
{
	my ($node) = @_;

	return [ split /\n/, $node->sql(<<'SQL') ];
SELECT relname || '.' || attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
 WHERE relnamespace = 'ai_gateway'::regnamespace AND relkind = 'r' AND relname !~ '^audit_archive_'
   AND attnum > 0 AND NOT attisdropped
   AND query_to_xml(format('SELECT FROM %s t WHERE %I IS NOT NULL AND to_jsonb(t) -> ''is_stock'' IS DISTINCT FROM ''true''',
						   c.oid::regclass, attname), false, true, '')::text = ''
 ORDER BY 1
SQL
}

# The lines that define the extension's objects, with their privileges and
# stock rows.  Only for pg_upgrade does pg_dump spell those objects out.
sub definitions
{
	my ($node) = @_;
	my $of_this_database =
	  qr/^(--|\\|\z|SET relfrozenxid|WHERE oid =)|binary_upgrade_set_|create_empty_extension|pg_catalog\.setval/;
	local %ENV = $node->_get_env;
	my ($dump, $error) = run_command(
		[
			$node->installed_command('pg_dump'),
			qw(--binary-upgrade --schema-only --schema=ai_gateway* --extension=ai_gateway),
			'--exclude-table=ai_gateway.audit_archive_*',
			$node->connstr($node->database)
		]
	);

	die $error if $error ne '';
	return [
		grep { !/$of_this_database/ } split /\n/,
		$dump . $node->sql(<<'SQL')
SET search_path = ai_gateway;
SELECT c::regclass::text, condition FROM pg_extension, unnest(extconfig, extcondition) u(c, condition) ORDER BY 1;
SELECT * FROM ai_gateway_internal.tool ORDER BY name;
SELECT * FROM ai_gateway.draft_kind WHERE is_stock ORDER BY kind;
SELECT * FROM ai_gateway.draft_field WHERE is_stock ORDER BY kind, name;
SELECT * FROM ai_gateway.draft_rule WHERE is_stock ORDER BY kind, name;
SQL
	];
}

# Of two calls that the worker had not seen, one was rolled back.
sub check_journal
{
	my ($node, $when) = @_;

	$node->sql('SELECT verify_audit()');
	is(
		$node->sql(
			<<'SQL'), "unsealed||f\njournaled|[2]|t", "$when: the journal is replayed");
SELECT aig_querypurpose, aig_params, aig_rolledback
  FROM aig_queryaudit JOIN audit_chain ON audit_uu = aig_queryaudit_uu
 WHERE aig_querypurpose IN ('unsealed', 'journaled') ORDER BY created
SQL
	return;
}

sub signed_count
{
	my ($node, $key) = @_;
	my ($now, $sql) = (sprintf('%.6f', time), 'SELECT count(*) FROM C_Order');
	my $mac = hmac_sha256_hex(
		"seller\n102\n$now\nai_secure_query\nsql:" . length($sql) . ":$sql\n",
		$key
	);

	return $node->call('seller',
		"ai_secure_query('$sql', signature => '102:$now:$mac')");
}

# What release 1.0 did not store.
sub check_history_since_1_1
{
	my ($node, $facts, $when) = @_;
	my $audited = sub {
		my ($purpose, $columns, $table) = @_;
		$table //= 'aig_queryaudit';
		return $node->sql(
			"SELECT $columns FROM $table WHERE aig_querypurpose = '$purpose'"
		);
	};

	is($node->json('SELECT verify_audit()')->{archive_entries},
		2, "$when: an archive is verified");
	is_deeply(
		[
			$audited->('erased', 'aig_querysql'),
			$audited->('archived', 'aig_querysql', $facts->{archive})
		],
		[ ("SELECT '[erased]'") x 2 ],
		"$when: a name stays erased, from the audit and the archive"
	);
	is(
		$node->sql(
			"SELECT agent, fewest_rows FROM who_saw('C_BPartner', 1002) JOIN aig_queryaudit ON aig_queryaudit_uu = audit_id WHERE aig_querypurpose = 'recorded'"
		),
		'clerk|1',
		"$when: it is known who read a record"
	);
	is(
		$audited->(
			'in person',
			'createdby, aig_clientname, aig_clientaddress, aig_truncated'
		),
		'104|Helper|192.0.2.2|t',
		"$when: a person's call is theirs"
	);
	is_deeply(
		$node->query('analyst',
			'SELECT Name FROM AD_User WHERE AD_User_ID = 1001')->{rows},
		[ [ $facts->{pseudonym} ] ],
		"$when: a pseudonym stays the same"
	);
	is(
		$node->sql(
			"SELECT value FROM look_up_pseudonym('analyst', '$facts->{pseudonym}')"
		),
		$node->sql('SELECT name FROM ad_user WHERE ad_user_id = 1001'),
		"$when: and can be looked up"
	);
	is(
		$node->call('door', "portal_home('$facts->{token}')")->{person}{name},
		'South Rep',
		"$when: a person stays signed in"
	);
	is(
		$node->call('door',
			"ai_secure_query('SELECT 1', signature => '$facts->{assistant}')")
		  ->{status},
		'Success',
		"$when: and so does their assistant"
	);
	is(
		$node->sql(
			'SELECT decision, decider_id FROM draft WHERE draft_id IN (2, 3, 4) ORDER BY draft_id'
		),
		"approved|102\nrejected|102\nwithdrawn|",
		"$when: drafts stay decided"
	);
	return;
}

sub check_history
{
	my ($node, $facts, $when) = @_;
	my $verify = "SELECT verify_audit('$facts->{head}')";
	my $before = $node->json($verify);

	is_deeply(
		[ @$before{qw(first_broken archived unsealed waiting_files)} ],
		[ undef, $facts->{archived} // 3, 0, 0 ],
		"$when: the chain verifies against its saved head"
	);
	is_deeply(
		$node->query('clerk',
			"SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001")->{rows},
		[ ['[REDACTED]'] ],
		"$when: an agent is answered, with the administrator's mask"
	);
	is($node->query('clerk', 'TABLE C_Payment')->{status},
		'PermissionDenied', "$when: a closed table stays closed");
	like($node->sql('SET SESSION AUTHORIZATION retired; SELECT ai_whoami()'),
		qr/revoked/, "$when: a revoked agent stays revoked");
	like(
		($node->as('retired', 'SELECT 1'))[1],
		qr/not permitted to log in/,
		"$when: and cannot connect"
	);
	is_deeply(
		$node->call('seller', "ai_call_tool('ai_query_orders')")->{rows},
		[
			[
				$node->sql(
					<<'SQL') ] ], "$when: a published query runs, under the role's rules");
SELECT count(*) FROM c_order WHERE ad_org_id BETWEEN 110 AND 113 AND c_order_id NOT IN (10007, 10020)
SQL
	is(signed_count($node, $facts->{person_key})->{status},
		'Success', "$when: a person's key signs");
	is($node->as('alpine_auditor', 'SELECT count(*) FROM aig_queryaudit'),
		0, "$when: an auditor stays confined");

	$node->sql("SELECT approve_draft(1, '$facts->{digest}')");
	is($node->sql("SELECT name FROM i_bpartner WHERE value = 'elm'"),
		'Elm Yard', "$when: a draft is approved by its old digest");

	# Those were five calls, and an approval is two acts.
	is_deeply(
		[ @{ $node->json($verify) }{qw(first_broken entries)} ],
		[ undef, $before->{entries} + 7 ],
		"$when: the chain grows"
	);
	check_history_since_1_1($node, $facts, $when) if $facts->{archive};
	return;
}

1;
