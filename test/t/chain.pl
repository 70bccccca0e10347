# verify_audit() names the first row that was touched; the chain survives archiving and a restore.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Test::More;

my $node = Gateway->start_erp('chain');
$node->add_agent('bot', 102);

sub make_calls
{
	my ($server) = @_;
	return $server->as('bot',
		qq{SELECT ai_secure_query('SELECT ?', '["\xc3\xa9"]') FROM generate_series(1, 9)}
	);
}

# What verify_audit() finds after an edit, which is then undone.
sub after
{
	my ($edit, $head) = @_;
	my $argument = defined $head ? "'$head'" : '';
	my $broken =
	  $node->json("BEGIN; $edit; SELECT verify_audit($argument); ROLLBACK")
	  ->{first_broken};

	return $broken
	  ? join ' ', $broken->{problem},
	  $broken->{AIG_QueryAudit_ID} // "at $broken->{position}"
	  : 'ok';
}

make_calls($node);
my $sound = $node->json('SELECT verify_audit()');
is_deeply(
	[ @$sound{qw(entries unsealed first_broken)} ],
	[ 10, 0, undef ],
	'it seals what is waiting'
);

my %edits = (
	aig_querysql => "'SELECT 2'",
	aig_params => "'[]'",
	created => "created + interval '1 microsecond'",
	aig_agent => "'other'",
	createdby => 'NULL',
	aig_rowcount => 0,
	aig_rolledback => 'true',
	aig_querypurpose => "''",
	aig_mac => 'NULL'
);
is(
	after(
		"UPDATE aig_queryaudit SET $_ = $edits{$_} WHERE aig_queryaudit_id IN (4, 7)"
	),
	'edited 4',
	"an edit of $_"
) for sort keys %edits;

my $copy_of_4 =
  'CREATE TEMP TABLE t AS SELECT * FROM aig_queryaudit WHERE aig_queryaudit_id = 4';
is(after('DELETE FROM aig_queryaudit WHERE aig_queryaudit_id = 4'),
	'removed 4', 'a removal');
for my $id (1, 4)
{
	is(
		after(
			"DELETE FROM aig_queryaudit WHERE aig_queryaudit_id = $id; DELETE FROM audit_chain WHERE audit_id = $id"
		),
		"removed, with its link at $id",
		"a removal of row and link $id"
	);
}
is(
	after(
		"$copy_of_4; UPDATE t SET aig_queryaudit_id = 99, aig_queryaudit_uu = gen_random_uuid(); INSERT INTO aig_queryaudit TABLE t"
	),
	'inserted, or edited before it was sealed 99',
	'an insertion'
);
is(
	after(
		"$copy_of_4; UPDATE t SET aig_queryaudit_id = 99, aig_queryaudit_uu = NULL;"
		  . 'ALTER TABLE aig_queryaudit ALTER aig_queryaudit_uu DROP NOT NULL; INSERT INTO aig_queryaudit TABLE t'
	),
	'inserted, or edited before it was sealed 99',
	'an insertion without a UUID'
);
is(
	after(
		"$copy_of_4; ALTER TABLE aig_queryaudit DROP CONSTRAINT aig_queryaudit_pkey, DROP CONSTRAINT aig_queryaudit_by_uuid;"
		  . 'INSERT INTO aig_queryaudit TABLE t; CREATE INDEX aig_queryaudit_by_uuid ON aig_queryaudit (aig_queryaudit_uu)'
	) =~ s/ 4$//r,
	'inserted a second time',
	'a true row, inserted again'
);
is(
	after(
		'UPDATE audit_chain SET position = -position WHERE position IN (4, 5); UPDATE audit_chain SET position = 9 + position WHERE position < 0'
	),
	'reordered, or its link was edited 5',
	'a reordering'
);

my $cut =
  'DELETE FROM aig_queryaudit WHERE aig_queryaudit_id > 8; DELETE FROM audit_chain WHERE position > 8';
is(after($cut), 'ok', 'a cut tail leaves a sound chain');
is(
	after($cut, $sound->{head}),
	'removed: the chain ends before the saved head at 9',
	'a saved head shows it'
);
like(
	after('SELECT', $sound->{head} =~ s/^10/9/r),
	qr/^differs from the saved head/,
	'so it does a tail that has grown again'
);
like(($node->psql('postgres', "SELECT verify_audit('x')"))[2],
	qr/not a head/, 'a malformed head');

is(
	after(
		'DO $$ BEGIN PERFORM archive_audit(created) FROM aig_queryaudit WHERE aig_queryaudit_id = 2; END $$;'
		  . 'DROP TABLE audit_archive_1_1'
	),
	'ok',
	'the first row alone may leave, though its link stays'
);

# The act that was undone is on record, as row 11 of the chain.
$node->sql('SELECT verify_audit()');
my $cutoff = $node->sql('SELECT now()');
make_calls($node);
is(after('SELECT', $sound->{head}),
	'ok', 'a saved head holds as the chain grows');
my $archive = $node->json("SELECT archive_audit('$cutoff')");
is($node->sql("SELECT count(*) FROM $archive->{table}"),
	11, 'old rows are archived');
is_deeply(
	[
		@{ $node->json("SELECT verify_audit('$sound->{head}')") }
		  {qw(entries archived first_broken)}
	],
	[ 10, 11, undef ],
	'the rest verifies'
);
is(
	after(
		'DELETE FROM aig_queryaudit USING audit_chain WHERE aig_queryaudit_id = audit_id AND position = 12;'
		  . 'DELETE FROM audit_chain WHERE position = 11'
	),
	'removed, with its link at 1',
	'a removal cannot pass for archiving'
);
like(
	(
		$node->psql(
			'postgres',
			"BEGIN; UPDATE aig_queryaudit SET aig_rowcount = 5; SELECT archive_audit(now())"
		)
	)[2],
	qr/does not verify/,
	'damage cannot be archived away'
);

# The newest rows of a dump may have no link yet.
my $before = $node->json('SELECT verify_audit()');
$node->sql('DELETE FROM audit_chain WHERE position > 18');
my $dump = $node->basedir . '/dump.sql';
$node->command_ok([ 'pg_dumpall', '-f', $dump ], 'a dump');
my $restored = Gateway->start_empty('restored', "timezone = 'Asia/Tokyo'");
$restored->psql('postgres', "\\i $dump", on_error_stop => 0);
$restored->sql(
	'ALTER DATABASE postgres SET search_path = ai_gateway, adempiere');
like(
	$restored->json('SELECT verify_audit()')->{first_broken}{problem},
	qr/not in the key file/,
	'without its key, a restored audit does not verify'
);

append_to_file(
	$restored->data_dir . '/ai_gateway/keys',
	slurp_file($node->data_dir . '/ai_gateway/keys')
);
is_deeply($restored->json("SELECT verify_audit('$before->{head}')"),
	$before, 'with it, it does');
make_calls($restored);
is(
	$restored->json('SELECT verify_audit()')->{entries},
	$before->{entries} + 9,
	'its agent works, and its chain grows'
);

done_testing();
