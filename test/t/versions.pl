# What later majors add is either supported, under the same rules, or refused.
# On a major that lacks a feature, its test expects an error.
use strict;
use warnings;

use Gateway qw(literal);
use JSON::PP;
use Test::More;

my $node = Gateway->start_erp('versions');
my $major = int($node->sql('SHOW server_version_num') / 10_000);
$node->add_agent('north', 103);

# The rows as JSON, or the error's code and message.
sub outcome
{
	my ($sql) = @_;
	my $result = $node->query('north', $sql);

	return "@{ $result->{error} }{qw(code message)}" if $result->{error};
	return JSON::PP->new->canonical->encode($result->{rows});
}

sub gives
{
	my ($since, $sql, $expected) = @_;
	my $name = substr $sql =~ s/\s+/ /gr, 0, 100;

	return like(outcome($sql), qr/^42/, "not yet: $name") if $major < $since;
	return like(outcome($sql), $expected, $name) if ref $expected;
	return is(outcome($sql), $expected, $name);
}

# The audit's secured SQL for the last call gives this by itself.
sub audit_replays
{
	my ($expected) = @_;
	my $sql = $node->sql(
		'SELECT aig_securedsql FROM aig_queryaudit ORDER BY created DESC LIMIT 1'
	);

	return is($node->sql($sql), $expected, 'the secured SQL runs');
}

my $orders = '(SELECT count(*) FROM C_Order)';    # 46 of 150 are visible
my $tax_id = '(SELECT max(TaxID) FROM C_BPartner)';
my $denied = qr/^42501 /;

subtest 'SQL/JSON gives answers' => sub {
	gives(
		16,
		q{SELECT JSON_OBJECT('a': 1, 'b': NULL ABSENT ON NULL WITH UNIQUE KEYS RETURNING jsonb)},
		'[[{"a":1}]]'
	);
	gives(
		16,
		q{SELECT JSON_ARRAY(1, '[2]' FORMAT JSON), JSON_ARRAY(1 RETURNING text)},
		'[[[1,[2]],"[1]"]]'
	);
	gives(
		16,
		q{SELECT JSON_ARRAYAGG(n ORDER BY n DESC), JSON_OBJECTAGG(n: n) FROM generate_series(1, 2) n},
		'[[[2,1],{"1":1,"2":2}]]'
	);
	gives(
		16,
		q{SELECT JSON_ARRAYAGG(n) OVER (ORDER BY n) FROM generate_series(1, 2) n},
		'[[[1]],[[1,2]]]'
	);
	gives(
		16,
		q{SELECT '{}' IS JSON OBJECT, 'x' IS JSON, '1'::bytea IS JSON SCALAR},
		'[[true,false,true]]'
	);
	gives(
		17,
		q{SELECT JSON('[1]' WITH UNIQUE KEYS), JSON_SCALAR(1), JSON_SERIALIZE('[1]')},
		'[[[1],1,"[1]"]]'
	);
	gives(
		17,
		q{SELECT JSON_VALUE('{"a": 1}', '$.a' RETURNING int), JSON_VALUE('{}', '$.a' DEFAULT 'x' ON EMPTY),
		JSON_EXISTS('[1]'::text, '$[*] ? (@ > $n)' PASSING 0.5 AS n), JSON_QUERY('[1, 2]', '$[*]' WITH WRAPPER), JSON_VALUE('1', NULL)},
		'[[1,"x",true,[1,2],null]]'
	);
	gives(
		17,
		q{SELECT * FROM JSON_TABLE('[{"a": 1, "b": [2, 3]}]', '$[*]' PASSING '2' FORMAT JSON AS low COLUMNS (n FOR ORDINALITY, "A" int PATH '$.a',
		NESTED '$.b[*] ? (@ > $low)' COLUMNS (b int PATH '$'), NESTED '$.c' COLUMNS (c int))) t JOIN (SELECT 1) u("A") USING ("A")},
		'[[1,1,3,null]]'
	);
	audit_replays('1|1|3|') if $major >= 17;
	gives(
		17,
		q{SELECT count(*) FROM JSON_TABLE('1', '$' COLUMNS ("A" int PATH '$')) a JOIN JSON_TABLE('1', '$' COLUMNS ("A" int PATH '$')) b USING ("A")},
		'[[1]]'
	);
	gives(
		17,
		q{SELECT count(*) FROM JSON_TABLE('1', '$' COLUMNS (n int PATH '$')) a("A") JOIN JSON_TABLE('1', '$' COLUMNS (n int PATH '$')) b("A") USING ("A")},
		'[[1]]'
	);
	is_deeply(
		$node->call('north',
			q{ai_secure_query('SELECT JSON_VALUE($1, $2)', '["[7]", "$[0]"]')}
		)->{rows},
		[ ['7'] ],
		'a path as a parameter'
	) if $major >= 17;
};

# Each place in SQL/JSON that takes an expression; all yield it as text.
my @places = (
	[ 16, q{SELECT JSON_OBJECT('a': %s) ->> 'a'} ],
	[ 16, q{SELECT json_object_keys(JSON_OBJECT(%s: 1))} ],
	[
		16,
		q{SELECT JSON_ARRAY(to_json(%s)::text FORMAT JSON RETURNING json) ->> 0}
	],
	[ 16, q{SELECT JSON_ARRAY(SELECT %s RETURNING json) ->> 0} ],
	[ 16, q{SELECT JSON_ARRAYAGG(%s RETURNING json) ->> 0} ],
	[ 16, q{SELECT JSON_OBJECTAGG('a': %s RETURNING json) ->> 'a'} ],
	[ 17, q{SELECT JSON(to_json(%s)::text) #>> '{}'} ],
	[ 17, q{SELECT JSON_SCALAR(%s) #>> '{}'} ],
	[ 17, q{SELECT JSON_SERIALIZE(to_json(%s))::json #>> '{}'} ],
	[ 17, q{SELECT JSON_VALUE(to_json(%s)::text, '$')} ],
	[ 17, q{SELECT JSON_VALUE('1', '$x' PASSING %s AS x)} ],
	[
		17,
		q{SELECT * FROM JSON_TABLE(to_json(%s), '$' COLUMNS (a text PATH '$'))}
	],
	[
		17,
		q{SELECT a FROM (SELECT %s) s(v), JSON_TABLE('1', '$x' PASSING v AS x COLUMNS (a text PATH '$'))}
	],
	[
		17,
		q{SELECT a FROM (SELECT %s) s(v), JSON_TABLE('1', '$' PASSING v AS x COLUMNS (a text PATH '$x'))}
	]
);

subtest 'the rules hold inside SQL/JSON' => sub {
	for my $place (grep { $_->[0] <= $major } @places)
	{
		my ($since, $sql) = @$place;
		my $masked = $node->query('north', sprintf $sql, $tax_id);

		gives($since, sprintf($sql, $orders), '[["46"]]');
		is_deeply(
			[ @$masked{qw(rows redacted)} ],
			[ [ ['[REDACTED]'] ], ['C_BPartner.TaxID'] ],
			'a mask is applied and reported'
		);
	}
	gives(
		16,
		'SELECT count(*) FROM C_Order WHERE (1 / (AD_Client_ID - 20))::text IS JSON',
		'[[46]]'
	);
	gives(
		17,
		q{SELECT count(*) FROM C_Order WHERE JSON_VALUE(to_jsonb(AD_Client_ID), '1 / ($ - 20)' ERROR ON ERROR) > ''},
		'[[46]]'
	);
	gives(
		17,
		q{SELECT count(*) FROM C_Order, JSON_TABLE(to_jsonb(AD_Client_ID), '1 / ($ - 20)' COLUMNS (a text) ERROR ON ERROR)},
		'[[46]]'
	);
};

# The analyser would answer that there is no such role.
subtest 'names are vetted before analysis, everywhere in SQL/JSON' => sub {
	for my $place (
		@places,
		[ 16, q{SELECT %s IS JSON} ],
		[ 16, q{SELECT JSON_ARRAYAGG(1 ORDER BY %s)} ],
		[ 16, q{SELECT JSON_ARRAYAGG(1) FILTER (WHERE %s > '')} ],
		[ 16, q{SELECT JSON_OBJECTAGG(1: 1) OVER (ORDER BY %s)} ],
		[ 17, q{SELECT JSON_VALUE('1', %s)} ],
		[
			17,
			q{SELECT * FROM JSON_TABLE('1', '$' PASSING %s AS x COLUMNS (a text))}
		],
		[ 17, q{SELECT JSON_VALUE('1', '$' DEFAULT %s ON EMPTY)} ],
		[ 17, q{SELECT JSON_VALUE('1', '$' DEFAULT %s ON ERROR)} ],
		[
			17,
			q{SELECT * FROM JSON_TABLE('1', '$' COLUMNS (a text DEFAULT %s ON EMPTY))}
		],
		[
			17,
			q{SELECT * FROM JSON_TABLE('1', '$' COLUMNS (NESTED '$' COLUMNS (a text DEFAULT %s ON ERROR)))}
		]
	  )
	{
		gives(
			$place->[0],
			sprintf($place->[1], q{'nobody'::regrole::text}),
			qr/^42501 type "regrole"/
		);
	}
	gives(@$_, qr/^42501 type "regrole" is not allowed/)
	  for [ 16, q{SELECT JSON_OBJECT('a': 1 RETURNING regrole)} ],
	  [ 16, q{SELECT JSON_ARRAY(SELECT 1 RETURNING regrole)} ],
	  [ 16, q{SELECT JSON_ARRAYAGG(1 RETURNING regrole)} ],
	  [ 17, q{SELECT JSON_SERIALIZE('1' RETURNING regrole)} ],
	  [ 17, q{SELECT JSON_VALUE('"postgres"', '$' RETURNING regrole)} ],
	  [
		17,
		q{SELECT * FROM JSON_TABLE('"postgres"', '$' COLUMNS (NESTED '$' COLUMNS (a regrole PATH '$')))}
	  ];
};

subtest 'SQL/JSON cannot outlast the time limit' => sub {
	my $pairing = q{'strict $ ? (@[*] < @[*])'};
	my $array = sub { "to_jsonb(array_fill(''::text, '{$_[0]}'))" };
	my ($small, $large) = map { $array->($_) } 100, 200_000;
	my $nested = sub {
		'SELECT '
		  . 'JSON_ARRAY(' x $_[0] . q{'1'}
		  . ' FORMAT JSON RETURNING text)' x $_[0];
	};

	$node->add_agent('hasty', 103, timeout => '200 ms');
	for my $sql (
		"SELECT 1 WHERE NOT JSON_EXISTS(%s, $pairing)",
		"SELECT count(*) + 1 FROM JSON_TABLE(%s, $pairing COLUMNS (a text))",
		"SELECT count(*) FROM JSON_TABLE(%s, '\$' COLUMNS (NESTED '\$.a' COLUMNS (a text), NESTED $pairing COLUMNS (b text)))",
		"SELECT count(*) - count(a) FROM JSON_TABLE(%s, '\$' COLUMNS (a text PATH $pairing))",
		q{SELECT 1 WHERE NOT JSON_EXISTS('1', '$ ? ($x[*] < $x[*])' PASSING %s AS x)},
		q{SELECT count(*) + 1 FROM JSON_TABLE('1', '$ ? ($x[*] < $x[*])' PASSING %s AS x COLUMNS (n FOR ORDINALITY))}
	  )
	{
		gives(17, sprintf($sql, $small), '[[1]]');
		is($node->query('hasty', sprintf $sql, $large)->{error}{code},
			'57014', 'and is stopped on a large document')
		  if $major >= 17;
	}
	gives(17, q{SELECT JSON_VALUE('1', p) FROM (VALUES ('$')) v(p)},
		'[["1"]]');
	gives(17, q{SELECT JSON_VALUE('"a"', '$' RETURNING tsquery)},
		q{[["'a'"]]});
	gives(16, $nested->(10), '[["[[[[[[[[[[1]]]]]]]]]]"]]');
	gives(16, $nested->(11), qr/^54001 /);
	gives(16, 'SELECT ' . '(' x 11 . q{'1'} . ' IS JSON)::text::bytea' x 11,
		qr/^54001 /);
};

subtest 'new functions' => sub {
	gives(
		16,
		q{SELECT any_value(1), erf(0), random_normal(1, 0), array_sample('{1}'::int[], 1)},
		'[[1,0,1,[1]]]'
	);
	gives(
		17,
		q{SELECT to_bin(5), random(1, 1), (now() AT LOCAL) = localtimestamp},
		'[["101",1,true]]'
	);
	gives(
		18,
		q{SELECT array_sort('{2,1}'::int[]), casefold('A'), uuid_extract_version(uuidv7())},
		'[[[1,2],"a",7]]'
	);
	gives(16, "SELECT $_", $denied)
	  for 'SYSTEM_USER', q{pg_input_is_valid('postgres', 'regrole')},
	  q{pg_input_error_info('postgres', 'regrole')};
	gives(17, "SELECT $_", $denied)
	  for q{to_regtypemod('int')}, q{xmltext('a')}, 'unicode_version()';
	gives(18, "SELECT $_", $denied)
	  for q{pg_get_acl(1259, 1259, 0)}, q{pg_get_loaded_modules()},
	  q{pg_clear_relation_stats('adempiere', 'c_order')};
	gives(17, 'SELECT MERGE_ACTION()', qr/^42601 .* MERGE/);
	gives(
		17,
		'WITH m AS (MERGE INTO C_Order USING dual ON true WHEN MATCHED THEN DELETE RETURNING 1) TABLE m',
		$denied
	);
	gives(15, q{SELECT * FROM XMLTABLE('/a' PASSING '<a/>' COLUMNS b text)},
		$denied);
};

subtest 'grouping expressions are checked, guarded and secured' => sub {
	gives(15, "SELECT $orders FROM AD_Org GROUP BY 1", '[[46]]');
	audit_replays('46');
	gives(
		15,
		'SELECT (SELECT count(*) FROM C_Order WHERE AD_Org_ID = o.AD_Org_ID) FROM AD_Org o GROUP BY ROLLUP (1) ORDER BY 1',
		'[[0],[19],[27],[null]]'
	);
	gives(15, 'SELECT 1 FROM AD_Org GROUP BY current_user', $denied);
	gives(15, 'SELECT 1 FROM AD_Org GROUP BY ctid', $denied);
	is_deeply(
		$node->query('north',
			'SELECT 1 FROM C_BPartner GROUP BY Name, upper(TaxID)')
		  ->{redacted},
		['C_BPartner.TaxID'],
		'a mask is reported'
	);
};

subtest 'a hidden row leaves NULLs in an outer join, not masks' => sub {
	gives(
		15,
		'SELECT TaxID FROM (VALUES (1001), (2001)) v(id) LEFT JOIN C_BPartner ON C_BPartner_ID = id ORDER BY id',
		'[["[REDACTED]"],[null]]'
	);
	gives(
		15,
		'SELECT count(*) FROM (VALUES (1001), (2001)) v(id) FULL JOIN RV_BPartner ON C_BPartner_ID = id WHERE TaxID IS NULL AND id > 0',
		'[[1]]'
	);
};

subtest 'the policy stays first when a self-join is removed' => sub {
	gives(
		15,
		'SELECT count(*) FROM C_Order a JOIN C_Order b USING (C_Order_ID) WHERE 1 / (a.AD_Client_ID - 20) < 1 / (20 - b.AD_Client_ID)',
		'[[46]]'
	);

	# A rule's unfiltered scan is merged with the view's, which must not divide by 0.
	my $hidden =
	  $node->sql('SELECT min(C_Order_ID) FROM C_Order WHERE AD_Org_ID = 111');
	$node->sql(<<"SQL");
CREATE VIEW adempiere.X_Ratio AS SELECT C_Order_ID FROM C_Order WHERE 1 / (C_Order_ID - $hidden) <> 0;
INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel, IsView) VALUES (9000, 'X_Ratio', 'X_Ratio', 3, 'Y');
INSERT INTO AD_TableValRule (AD_Table_ID, Description, Code)
VALUES (259, 'merged', 'C_Order_ID <> $hidden'),
       (9000, 'merged', 'C_Order_ID IN (SELECT C_Order_ID FROM C_Order)');
SQL
	gives(15, 'SELECT count(*) FROM X_Ratio', '[[45]]');
	$node->sql("DELETE FROM AD_TableValRule WHERE Description = 'merged'");
};

SKIP:
{
	skip 'virtual generated columns come with 18', 1 if $major < 18;
	subtest 'virtual generated columns' => sub {
		$node->sql(<<'SQL');
ALTER TABLE C_BPartner ADD Tail text GENERATED ALWAYS AS (right(TaxID, 4)) VIRTUAL,
                       ADD Shout text GENERATED ALWAYS AS (upper(Name)) VIRTUAL;
ALTER TABLE C_Order ADD Ratio numeric GENERATED ALWAYS AS (1 / (AD_Client_ID - 20)) VIRTUAL;
CREATE VIEW adempiere.X_Tail AS SELECT C_BPartner_ID, Tail FROM C_BPartner;
INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel, IsView) VALUES (9001, 'X_Tail', 'X_Tail', 3, 'Y');
SQL
		gives(
			18,
			q{SELECT Tail, to_jsonb(b) ->> 'tail', Shout FROM C_BPartner b WHERE C_BPartner_ID = 1001},
			'[["[REDACTED]","[REDACTED]","ANCHOR BUILDERS"]]'
		);
		gives(18, q{SELECT count(*) FROM X_Tail WHERE Tail = '1001'},
			'[[0]]');
		gives(18, 'SELECT count(*) FROM C_Order WHERE Ratio < 0', '[[46]]');
	};
}

subtest 'the check-up knows every table privilege' => sub {
	my $findings =
	  q{SELECT count(*) FROM checkup() WHERE finding ~ 'around the gateway, to c_order$'};

	is($node->sql($findings), 0, 'none');
	is($node->sql("BEGIN; GRANT $_ ON C_Order TO north; $findings"), 1, $_)
	  for 'TRIGGER', $major >= 17 ? 'MAINTAIN' : ();
};

# From 16 each grant of a role says whether it is inherited.
subtest 'a membership without privileges counts for nothing' => sub {
	$node->sql(<<'SQL');
CREATE ROLE clerk LOGIN NOINHERIT IN ROLE ai_gateway_auditor;
SELECT confine_auditor('clerk', '10');
GRANT ai_gateway_admin TO clerk;
SQL
	is(
		$node->as(
			'clerk', 'SET ROLE ai_gateway_auditor; SELECT audited_tenants()'
		),
		'{10}',
		'the auditor stays confined'
	);

	$node->sql(<<'SQL');
CREATE DATABASE second;
REVOKE pg_read_all_data FROM ai_gateway_reader;
ALTER ROLE ai_gateway_reader NOINHERIT;
SQL
	my (undef, undef, $err) =
	  $node->psql('second', 'CREATE EXTENSION ai_gateway');
	like(
		$err,
		qr/does not inherit/,
		'a reader that could not read is refused'
	);
	$node->sql(
		'ALTER ROLE ai_gateway_reader INHERIT; GRANT pg_read_all_data TO ai_gateway_reader'
	);
};

SKIP:
{
	skip 'transaction_timeout comes with 17', 2 if $major < 17;
	my $endless = literal(
		'SELECT count(*) FROM C_OrderLine a, C_OrderLine b, C_OrderLine c, C_OrderLine d, C_OrderLine e'
	);
	my $connection = $node->connect_as('north');

	$connection->query_until(qr/started/,
		"SET transaction_timeout = '2s';\n\\echo started\nSELECT ai_secure_query($endless);\n"
	);
	$node->await(
		"SELECT count(*) = 1 FROM aig_queryaudit WHERE strpos(aig_querysql, $endless) > 0"
	);
	ok(
		$node->log_contains(
			'terminating connection due to transaction timeout'),
		'transaction_timeout runs on during a call'
	);
	is(
		$node->sql(
			"SELECT aig_querystatus FROM aig_queryaudit WHERE strpos(aig_querysql, $endless) > 0"
		),
		'Error',
		'and the call is audited'
	);
	$connection->{run}->kill_kill;
}

done_testing();
