# Each release in releases/, with what it stored, updates to the same as a fresh installation.
use strict;
use warnings;

use File::Basename qw(basename);
use File::Compare qw(compare);
use File::Copy qw(copy);
use File::Path qw(make_path);
use Gateway;
use History qw(check_history check_journal definitions);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils qw(append_to_file slurp_file);
use Test::More;

my @releases = map { basename $_ } grep { -d } glob 'releases/*';
ok(@releases, 'there is a release');

for my $version (@releases)
{
	my $frozen = "releases/$version";
	my $script = "ai_gateway--$version.sql";

	if (-e "build/$script")
	{
		is(compare("build/$script", "$frozen/$script"),
			0, "src/schema is as it was frozen for $version")
		  or diag
		  'If it is not yet released, run scripts/freeze. If it is, see "Making a release" in CONTRIBUTING.md.';
	}

	my $node = Gateway->start_empty("from_$version")->load_erp($version);
	my $own = $node->data_dir . '/ai_gateway';
	my $journal = "$own/journal/"
	  . $node->sql("SELECT oid FROM pg_database WHERE datname = 'postgres'");

	$node->sql(<<"SQL");
CREATE ROLE alpine_auditor LOGIN IN ROLE ai_gateway_auditor;
\\i $frozen/data.sql
SQL
	$node->sql("\\i $frozen/archives.sql") if -e "$frozen/archives.sql";

	# As when the new library is installed and the server restarted.
	$node->stop;
	append_to_file("$own/keys", slurp_file("$frozen/keys"));
	make_path($journal);
	copy($_, $journal) or die "$_: $!" for glob "$frozen/journal/*";
	$node->start;
	$node->sql('ALTER EXTENSION ai_gateway UPDATE');

	$node->sql(
		'SELECT rotate_password(name) FROM agent WHERE NOT admitted; SELECT rotate_password(name) FROM portal'
	);
	check_journal($node, "from $version");
	check_history(
		$node,
		decode_json(slurp_file("$frozen/facts.json")),
		"from $version"
	);

	my $fresh = $node->in_database('fresh');
	$node->sql('CREATE DATABASE fresh');
	$fresh->sql('CREATE EXTENSION ai_gateway');

	# A site's own kind of draft takes the place of the stock one.
	my $kinds =
	  $node->sql('SELECT array_agg(kind) FROM draft_kind WHERE NOT is_stock');
	$fresh->sql(
		"DELETE FROM ai_gateway.draft_kind WHERE kind = ANY ('$kinds')");
	is_deeply(definitions($node), definitions($fresh),
		"from $version: every object is as in a fresh installation");

	$fresh->sql('GRANT EXECUTE ON FUNCTION ai_gateway.checkup TO PUBLIC');
	ok(
		!eq_array(definitions($node), definitions($fresh)),
		"from $version: the comparison sees even a privilege"
	);
	$node->stop;
}

done_testing();
