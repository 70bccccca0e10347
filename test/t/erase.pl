# erase_from_audit() takes a text away and nothing else; archives verify; retention deletes what is old and sound.
use strict;
use warnings;

use Gateway qw(literal);
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = Gateway->start_erp('erase', 'log_statement = all');
$node->add_agent('bot', 102);
$node->sql(<<'SQL');
SELECT grant_draft('bot', 'C_BPartner');
CREATE ROLE chief LOGIN IN ROLE ai_gateway_admin;
CREATE ROLE reader LOGIN IN ROLE ai_gateway_auditor;
SQL

my $NAME = "Zoë O'Quill";
my $ERASE = 'erase_from_audit(' . literal($NAME) . ", 'request 7')";

sub ask_sql
{
	my ($sql) = @_;
	return 'SELECT ai_secure_query(' . literal($sql) . ');';
}

# What verify_audit() finds after an edit, which is then undone.
sub after
{
	my ($edit) = @_;
	my $broken = $node->json(
		"BEGIN; DO \$do\$ BEGIN $edit; END \$do\$; SELECT verify_audit(); ROLLBACK"
	)->{first_broken};

	return $broken ? $broken->{problem} : 'ok';
}

my @spellings = (
	q{'Zoë O''Quill'},
	q{'ZOË O''QUILL' OR Name = 'Zoe O''Quill'},
	qq{'zoe\xcc\x88 o''quill'},
	q{'Zoë O’Quill'},
	q{E'Zo\u00EB O\'Quill'},
	q{U&'Zo\00eb O''Quill'},
	q{$$Zoë O'Quill$$},
	qq{'Zoë \n O''Quill'},
	q{'%zoë%o''quill%'},
	q{'{"n": "Zo\u00eb O''Quill"}'},
);
my $calls = join '',
  map { ask_sql("SELECT 1 FROM C_BPartner WHERE Name = $_") } @spellings;
$calls .= <<'SQL';
SELECT ai_secure_query('SELECT ?, ?', '["for Zoë O''Quill", 5550123]', purpose => 'about zoë o''quill');
SELECT ai_secure_query('SELECT "Zoë O''Quill" FROM C_BPartner');
SELECT ai_secure_query('SELECT 1');
SQL

$node->as('bot', $calls);
my $old_head = $node->json('SELECT verify_audit()')->{head};
my $archive = $node->json('SELECT archive_audit(now())')->{table};
$node->as('bot', $calls);
my @drafts = map {
	$node->call('bot',
		qq{ai_draft('C_BPartner', '{"Value": "v$_->[0]", "Name": "$_->[1]"}', 'for $_->[1] $_->[0]')}
	)
} [ 1, "Zoë O''Quill" ], [ 2, "Zoë O''Quill" ], [ 3, 'Elm Yard' ];
$node->sql("SELECT reject_draft(2, 'Zoë O''Quill asked us not to')");
my $head = $node->json('SELECT verify_audit()')->{head};

my $WHO_SAW = "SELECT count(*) FROM who_saw('C_BPartner', 1001";
like(
	($node->as('reader', "$WHO_SAW)"))[1],
	qr/calls before .* have been archived or deleted/,
	'who_saw says what it has not looked at'
);
is(($node->as('reader', "$WHO_SAW, now())"))[1],
	'', 'but not if the period begins later');

my $EVERYTHING =
  "SELECT a::text FROM aig_queryaudit a UNION ALL SELECT a::text FROM $archive a UNION ALL SELECT d::text FROM draft d";
my $MENTIONS = "FROM ($EVERYTHING) t(t) WHERE t ~* 'quill'";
my $FACTS = <<"SQL";
SELECT md5(string_agg((to_jsonb(a) - '{aig_querysql,aig_securedsql,aig_params,aig_querypurpose,aig_errormessage,aig_mac}'::text[])::text,
					  '' ORDER BY aig_queryaudit_id))
  FROM aig_queryaudit a WHERE aig_queryaudit_id <= @{[ $head =~ s/:.*//r ]}
SQL
my $facts = $node->sql($FACTS);
is($node->sql("SELECT count(*) $MENTIONS"),
	29, 'the name is in the audit, archive and drafts');

my %refusals = (
	q{NULL, 'r'} => qr/text/,
	q{' ab ', 'r'} => qr/must have 3 to 200/,
	q{repeat('x', 201), 'r'} => qr/must have 3 to 200/,
	q{'abc', ' '} => qr/needs a reason/,
	q{'abc', NULL} => qr/needs a reason/,
);
like($node->complaint("SELECT erase_from_audit($_)"),
	$refusals{$_}, "refused: $_")
  for sort keys %refusals;
like(
	($node->as($_, "SELECT $ERASE"))[1],
	qr/permission denied/,
	"$_ may not erase"
) for qw(bot reader);

for my $table ('aig_queryaudit', $archive)
{
	like(
		$node->complaint(
			"BEGIN; UPDATE $table SET aig_rowcount = 9 WHERE aig_querypurpose LIKE 'about%'; SELECT $ERASE"
		),
		qr/nothing was erased: row \d+ of \w+ is edited/,
		"an edited row of $table is not signed anew"
	);
}

my $open = $node->connect_as('bot');
$open->query('BEGIN;' . ask_sql("SELECT 'that is zoë o''quill'"));
like(
	($node->as('chief', "SELECT $ERASE"))[1],
	qr/nothing was erased: a call of "bot" .* still in the journal/,
	'an open transaction that holds the text is named'
);
$open->query('ROLLBACK');
$open->quit;
$node->as('bot', 'BEGIN;' . ask_sql("SELECT $spellings[0]") . 'ROLLBACK');

my $log_offset = -s $node->logfile;
is_deeply(
	$node->call(
		'chief',
		"erase_from_audit(' zoë  O''QUILL', 'Zoë O''Quill has asked')"
	),
	{
		rows => 17,
		archived_rows => 12,
		kept_in_rows => 0,
		drafts => 2,
		contexts => 0,
		rejected_drafts => [1],
		reason => '[erased] has asked'
	},
	'it says what it did'
);
unlike(slurp_file($node->logfile, $log_offset),
	qr/quill/i, 'the server log does not get the text');
is($node->sql("SELECT t $MENTIONS"),
	'', 'every spelling is gone, from rolled back calls too');
is(
	$node->sql(
		"SELECT aig_params, aig_querypurpose FROM $archive WHERE aig_querypurpose IS NOT NULL"
	),
	'["for [erased]", 5550123]|about [erased]',
	'what stood around it stays'
);
is($node->sql($FACTS), $facts, 'and so does who called what, and when');
is(
	$node->sql(
		"SELECT login, details ->> 'reason' FROM audit_administration WHERE act = 'erase_from_audit'"
	),
	'chief|[erased] has asked',
	'the erasure is on record'
);
is_deeply(
	[ @{ $node->json("SELECT verify_audit('$_')") }{qw(first_broken note)} ],
	[ undef, undef ],
	'a head saved earlier verifies'
) for $old_head, $head;

like($node->complaint("SELECT approve_draft(1, '$drafts[0]{digest}')"),
	qr/rejected/, 'a draft that lost a text cannot be approved');
is($node->complaint("SELECT approve_draft(3, '$drafts[2]{digest}')"),
	'', 'another can');

is(
	$node->call('chief', "erase_from_audit('5550123', 'request 8')")->{rows},
	1,
	'a number is erased, from a row that was erased from before'
);

$node->as('bot', <<'SQL');
SELECT ai_open_session(context => '{"Ida Marsh": 1}') ->> 'session' AS s \gset
SELECT ai_set_window_context(1, 'Sales Order', filter => $$Description eq 'Ida Marsh'$$, session => :'s');
SELECT ai_set_window_context(2, 'Sales Order', variables => '{"Description": "Ida Marsh"}', session => :'s');
SELECT ai_set_window_context(3, 'Sales Order', session => :'s');
SELECT ai_secure_query('SELECT 1', '{"Ida Marsh": 1}');
SQL
is_deeply(
	[
		@{ $node->call('chief', "erase_from_audit('Ida Marsh', 'x')") }
		  {qw(contexts kept_in_rows)}
	],
	[ 3, 0 ],
	'contexts lose the text, and so do the keys of parameters'
);
is(
	$node->sql(
		'SELECT context, window_no FROM session JOIN window_context USING (session_id)'
	),
	'|3',
	'the session and its other windows stay'
);
$node->sql('DELETE FROM session');

is($node->call('chief', "erase_from_audit('$_', 'request 9')")->{rows},
	0, "nothing is found for $_")
  for 'rased', '.*.', '(a|', '\\\\1 [', 'ß😀ж' x 66;
my (undef, $warning) =
  $node->as('chief', "SELECT erase_from_audit('bot', 'x')");
like($warning, qr/the text stays in \d+/, 'a login is not erased');
is(
	$node->sql(
		"SELECT aig_params ->> 'name' FROM $archive WHERE aig_tool = 'create_agent'"
	),
	'bot',
	'nor is what an administrator acted on'
);
$node->as(
	'chief',
	'SELECT erase_from_audit('
	  . join(", 'x'); SELECT erase_from_audit(",
		map { literal($_) } substr($old_head, 5, 9), 'Name')
	  . ", 'x')"
);
is(after('NULL'), 'ok', "nor an archive's head");
is($node->call('bot', 'ai_list_drafts()')->{status},
	'Success', 'erased drafts are still listed');

my $erased = "WHERE aig_querypurpose = 'about [erased]'";
is(after("UPDATE aig_queryaudit SET $_ $erased"),
	'edited', "after an erasure, $_ shows")
  for "aig_querypurpose = 'about nobody'", "aig_agent = 'other'",
  'aig_mac = substr(aig_mac, 1, 36)';
is(
	after(
		"UPDATE aig_queryaudit SET aig_querysql = '[erased]', aig_mac = aig_mac || (SELECT substr(aig_mac, 37) FROM aig_queryaudit $erased)"
		  . " WHERE aig_querysql = 'SELECT 1'"
	),
	'edited',
	'an edit cannot borrow the signature of an erasure'
);
my $cut = <<'SQL';
DELETE FROM audit_chain WHERE audit_id >= (SELECT min(aig_queryaudit_id) FROM aig_queryaudit WHERE aig_tool = 'erase_from_audit');
DELETE FROM aig_queryaudit WHERE aig_queryaudit_uu NOT IN (SELECT audit_uu FROM audit_chain)
SQL
is(
	after($cut),
	'edited by an erasure that is not on record',
	'its record cannot be cut off'
);
like(
	$node->complaint("BEGIN; $cut; SELECT erase_from_audit('about', 'x')"),
	qr/nothing was erased.*not on record/,
	'nor made up for by a later one'
);

# The page of an answer asks its question again.
my ($personal, $console) = split /\|/, $node->sql(<<'SQL') =~ s/.*\n//sr;
SELECT admit_role('North Sales'), create_portal('door');
SET search_path = ai_gateway_internal, adempiere;
SELECT issue_token(start_sign_in(103, 'personal', 'script', '1 day'), 'personal', '1 day'),
	   issue_token(start_sign_in(103, 'console', 'browser', '1 day'), 'console', '1 day');
SQL
my $answer = $node->call('door',
	"ai_secure_query('SELECT ''Ida Fern''', signature => '$personal')");
my $page = "SELECT portal_answer('$console', '$answer->{audit_id}')";
like($node->as('door', $page), qr/Ida Fern/, 'an answer has its page');
$node->call('chief', "erase_from_audit('Ida Fern', 'request 10')");
like(
	join('', $node->as('door', $page)),
	qr/a text has been erased from the question/,
	'until its question is erased from'
);

# Archives
my $second = $node->json('SELECT archive_audit(now())');
my $third = $node->json('SELECT archive_audit(now())');
my ($first, $last) = $second->{table} =~ /(\d+)_(\d+)$/;
my $sound = $node->json('SELECT verify_audit()');
is($sound->{archive_entries}, $sound->{archived},
	'all archives are verified');

my %edits = (
	'UPDATE @ SET aig_rowcount = 7 WHERE position = FIRST' => qr/^edited$/,
	'UPDATE @ SET aig_tool = NULL, link = NULL, aig_mac = NULL' =>
	  qr/^edited$/,
	'UPDATE @ SET link = set_byte(link, 9, get_byte(link, 9) # 1) WHERE position = LAST'
	  => qr/link was/,
	'DELETE FROM @ WHERE position = FIRST' => qr/^removed/,
	'DELETE FROM @ WHERE position = LAST' => qr/^removed/,
	'INSERT INTO @ SELECT * FROM @ LIMIT 1' => qr/^inserted/,
	'UPDATE @ SET position = FIRST + LAST - position' => qr/^reordered/,
	'ALTER TABLE @ DROP aig_querysql' => qr/columns were altered/,
	"DELETE FROM @ WHERE position = LAST; ALTER TABLE @ RENAME TO audit_archive_FIRST_@{[ $last - 1 ]}"
	  => qr/not made under this name/,
);
like(after(s/@/$second->{table}/gr =~ s/FIRST/$first/gr =~ s/LAST/$last/gr),
	$edits{$_}, "in an archive: $_")
  for sort keys %edits;
is(after("DROP TABLE $_"), 'ok', 'an archive may be dropped')
  for $archive, $second->{table}, $third->{table};

# Retention
like(
	$node->complaint("SET ai_gateway.keep_audit = '$_'"),
	qr/Give a number with one of the units/,
	"'$_' is no period"
) for '365', '1 year', '-1d', '030d', '0x1d';
like(
	($node->as('chief', "SET ai_gateway.keep_audit = '1s'"))[1],
	qr/permission denied/,
	'only a superuser sets one'
);

$node->as('bot', <<'SQL');
SELECT ai_close_session(ai_open_session() ->> 'session');
SELECT ai_open_session();
SELECT ai_draft('C_BPartner', '{"Value": "v4", "Name": "Ash Yard"}');
SQL
$node->sql(<<"SQL");
UPDATE draft SET created = created - interval '2 hours' WHERE draft_id <> 3;
INSERT INTO sign_in (ad_user_id, agent_id, kind, label, created, expires, traces)
SELECT 103, agent_id, 'personal', 'over', now(), now(), '{}' FROM agent WHERE admitted;
INSERT INTO token (token_hash, sign_in_id, purpose, expires) VALUES ('over', 1, 'access', now());
INSERT INTO invitation VALUES (103, 'over', now()), (104, 'open', 'infinity');
SELECT verify_audit();
UPDATE $archive SET aig_rowcount = aig_rowcount + 1 WHERE position = 3;
SQL
my $LEFT = <<'SQL';
SELECT (SELECT count(*) FROM session), (SELECT string_agg(draft_id::text, ',' ORDER BY draft_id) FROM draft),
	   (SELECT count(*) FROM sign_in), (SELECT count(*) FROM invitation), (SELECT count(*) FROM token)
SQL
is($node->sql($LEFT), '2|1,2,3,4|3|2|3', 'by default all is kept');

sub keep
{
	my ($period, @kinds) = @_;

	$node->sql("ALTER SYSTEM SET ai_gateway.keep_$_ = '$period'") for @kinds;
	$node->reload;
	$node->sql('SELECT verify_audit()');
	return;
}

$log_offset = -s $node->logfile;
keep('1s', qw(audit sessions tokens drafts));
$node->wait_for_log(qr/old audit rows are kept.*position 3 is edited/,
	$log_offset);
$node->await("SELECT t::text = '(1,\"3,4\",2,1,2)' FROM ($LEFT) t");
pass('what has ended goes; open sessions, pending and new drafts stay');
is($node->sql("SELECT count(*) > 0 FROM $archive"),
	't', 'an edited archive is kept');

$head = $node->json('SELECT verify_audit()')->{head};
$node->sql(
	"UPDATE $archive SET aig_rowcount = aig_rowcount - 1 WHERE position = 3");
$node->await(
	"SELECT count(*) = 0 FROM aig_queryaudit WHERE aig_tool NOT LIKE 'expire%'"
);
is(
	$node->sql(
		"SELECT count(*) FROM pg_class WHERE relname LIKE 'audit_archive%'"),
	0,
	'with no call to wake it, the worker deletes old rows and archives'
);
keep('1d', 'audit');
$node->query('bot', 'SELECT 1');
is($node->json("SELECT verify_audit('$head')")->{first_broken},
	undef, 'what is left verifies');
is(
	$node->sql(
		"SELECT count(DISTINCT aig_tool) FROM aig_queryaudit WHERE aig_tool IN ('expire_audit', 'ai_secure_query')"
	),
	2,
	'young rows stay, and the deletion is on record'
);

done_testing();
