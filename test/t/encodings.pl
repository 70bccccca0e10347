# A database that is not in UTF8 gives the right text, or names its encoding.
use strict;
use warnings;

use Gateway qw(literal);
use Test::More;

my $cluster = Gateway->start_erp('encodings');
my $muller = "M\xC3\xBCller";

local $ENV{PGCLIENTENCODING} = 'UTF8';

# The sample, less the one sign that LATIN1 lacks.
$cluster->sql('DROP EXTENSION ai_gateway CASCADE');
$cluster->sql("UPDATE C_Currency SET CurSymbol = 'E'");
$cluster->sql("UPDATE C_BPartner SET Name = '$muller'");
my $dump = $cluster->basedir . '/sample.sql';
$cluster->command_ok(
	[ 'pg_dump', '-n', 'adempiere', '-f', $dump, 'postgres' ],
	'the sample is dumped');

my %nodes;
for my $encoding (qw(LATIN1 SQL_ASCII))
{
	my $name = lc $encoding;
	my $node = $nodes{$encoding} = $cluster->in_database($name);

	$cluster->sql(
		"CREATE DATABASE $name TEMPLATE template0 ENCODING $encoding LOCALE 'C'"
	);
	$node->sql("\\i $dump");
	$node->sql('CREATE EXTENSION ai_gateway CASCADE');
	$node->sql(
		"ALTER DATABASE $name SET search_path = ai_gateway, adempiere");
	$node->add_agent($name, 102, max_value_chars => 100);

	my $first = sub {
		my $sql = literal($_[0]);
		return
		  scalar $node->as($name,
			"SELECT ai_secure_query($sql) #>> '{rows,0,0}'");
	};
	is($first->("SELECT Name FROM C_BPartner WHERE Name = '$muller'"),
		$muller, "$encoding: a name is found and given");
	is($first->("SELECT 1\xC2\xA0+\xC2\xA02"),
		3, "$encoding: no-break spaces");
	like($first->("SELECT repeat('\xC3\xBC', 200)"),
		qr/^(\xC3\xBC)+\.\.\.$/,
		"$encoding: a value is cut between characters");
	like(scalar $node->as($name, "SELECT ai_search_records('C_BPartner')"),
		qr/"$muller"/, "$encoding: another tool gives the name");
	like(scalar $node->as($name, "SELECT ai_list_tables('customers')"),
		qr/"C_BPartner"/, "$encoding: tables are searched");
	like(scalar $node->as($name, "SELECT ai_find('$muller')"),
		qr/"$muller"/, "$encoding: records are found");
}

my $node = $nodes{SQL_ASCII};
$node->sql("UPDATE C_BPartner SET Name = E'M\\xFCller'");
my $error = $node->as('sql_ascii',
	"SELECT ai_secure_query('SELECT Name FROM C_BPartner') -> 'error'");
like($error, qr/"22021".*SQL_ASCII/, 'bytes that are not UTF-8 are an error');

my ($remedy) = $error =~ /as in (.*\))\. /;
$remedy = literal("SELECT $remedy FROM C_BPartner");
is(
	scalar $node->as(
		'sql_ascii', "SELECT ai_secure_query($remedy) #>> '{rows,0,0}'"
	),
	$muller,
	'whose hint works'
);

done_testing();
