# Matching names works in any encoding, and whatever the site does with its own unaccent and pg_trgm.
use strict;
use warnings;

use Gateway;
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils qw(run_command);
use Test::More;

my $node = Gateway->start_empty('matching', 'fsync = off');
my $agent = 0;

# The sample has characters that LATIN1 lacks.
$node->sql('\i test/sample/load.sql');
my ($sample) = run_command([ 'pg_dump', $node->connstr('postgres') ]);
$sample =~ s/[^[:ascii:]]+/?/g;

my $SITES_OWN = q{
	CREATE EXTENSION unaccent SCHEMA adempiere;
	CREATE EXTENSION pg_trgm SCHEMA public};

sub run
{
	my ($database, $sql) = @_;
	return $node->safe_psql($database, "SET client_encoding = UTF8;\n$sql");
}

# Makes the database, with the ERP, the extension, an agent and one more partner.
sub install
{
	my ($database, $encoding, $extension) = @_;

	$agent++;
	run('postgres',
		"CREATE DATABASE $database TEMPLATE template0 ENCODING $encoding LOCALE 'C'"
	);
	run($database, $sample);
	run($database, <<"SQL");
$extension;
SELECT ai_gateway.create_agent('bot$agent', '102');
SELECT ai_gateway.set_erp_url('https://erp.example/');
INSERT INTO adempiere.C_BPartner (C_BPartner_ID, AD_Client_ID, Value, Name, C_BP_Group_ID)
VALUES (9001, 10, 'K', 'ÉCOLE Größe', 1);
SQL
	return;
}

sub finds
{
	my ($database, $label) = @_;
	my $answers = run($database, <<"SQL");
SET SESSION AUTHORIZATION bot$agent;
SELECT json_build_array(
	ai_gateway.ai_find('ecole grose') #> '{records,0,url}',
	ai_gateway.ai_find('école GRÖSSE') #> '{records,0,score}',
	ai_gateway.ai_secure_query(
		'SELECT C_BPartner_ID FROM C_BPartner WHERE unaccent(Name) ILIKE ''ecole%''') -> 'rows');
SQL
	my ($url, $score, $rows) = @{ decode_json($answers) };

	return is_deeply(
		[ $url, $score + 0, $rows ],
		[
			'https://erp.example/?Action=Zoom&TableName=C_BPartner&Record_ID=9001',
			1,
			[ [9001] ]
		],
		$label
	);
}

install('latin', 'LATIN1', "$SITES_OWN; CREATE EXTENSION ai_gateway");
finds('latin', "in LATIN1, beside the site's extensions");
run('latin', 'DROP EXTENSION unaccent, pg_trgm');
finds('latin', 'and once they are dropped');

install('ascii', 'SQL_ASCII',
	"CREATE EXTENSION ai_gateway VERSION '1.0'; ALTER EXTENSION ai_gateway UPDATE; $SITES_OWN"
);
finds('ascii', 'in SQL_ASCII, after an update');

my $dump = $node->basedir . '/dump.sql';
$node->command_ok([ 'pg_dump', '-f', $dump, 'ascii' ], 'a dump');
run('postgres',
	"CREATE DATABASE restored TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'"
);
run('restored', "\\i $dump");
is(run('restored', 'SELECT erp_url FROM ai_gateway.installation'),
	'https://erp.example/', 'keeps the address for links');

# What the next release's update will do with this one's code.
is(run('restored', <<'SQL'), '0', 'an update can drop the bound functions');
BEGIN;
CREATE TABLE public.member AS
SELECT o.type, o.identity FROM pg_depend, pg_identify_object(classid, objid, 0) o
 WHERE deptype = 'e' AND o.schema = 'ai_gateway_internal' AND o.identity ~ 'unaccent|has_stem|stem_patterns';
CREATE SCHEMA ai_gateway_old;
SELECT format('ALTER EXTENSION ai_gateway DROP %1$s %2$s; ALTER %1$s %2$s SET SCHEMA ai_gateway_old', type, identity)
  FROM public.member \gexec
SET LOCAL search_path = ai_gateway_internal;
\o /dev/null
\i src/schema/script/drop_old.sql
\o
SELECT count(*) FROM pg_namespace WHERE nspname = 'ai_gateway_old';
ROLLBACK;
SQL

done_testing();
