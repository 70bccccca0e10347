# No setting that a login can change alters an answer, or makes a call say more.
use strict;
use warnings;

use Gateway qw(literal);
use Test::More;

my $node = Gateway->start_erp('settings');
$node->add_agent('north', 103);

my $probe = literal(<<'SQL');
SELECT count(*), min(DateOrdered), min(DateOrdered) AT TIME ZONE 'EST', 0.1::float8 + 0.2, interval '1 day 2 hours',
       '13/02/2003'::date::text, 'a\b', 1 = NULL, '{NULL}'::text[], 'a'::bytea::text, 1234.5::money, quote_ident('a'),
       to_char(min(DateOrdered), 'TMMonth'), to_tsvector('planted seeds'), (SELECT max(TaxID) FROM RV_BPartner)
  FROM C_Order
SQL
my $ask = "SELECT (ai_gateway.ai_secure_query($probe)::jsonb)";
my $fields = "- 'elapsed_ms'::text - 'audit_id'::text";
my $usual = $node->as('north', "$ask $fields");
like($usual, qr/"status": "Success"/, 'the probe is answered');

# Values for the settings that take free text.  A new one must be added here.
my %text_values = (
	application_name => 'postgres',
	client_encoding => 'SQL_ASCII',
	createrole_self_grant => 'set, inherit',
	DateStyle => 'SQL, DMY',
	default_table_access_method => 'heap',
	default_tablespace => 'pg_default',
	default_text_search_config => 'pg_catalog.german',
	lc_monetary => 'POSIX',
	lc_numeric => 'POSIX',
	lc_time => 'POSIX',
	local_preload_libraries => '',
	restrict_nonsystem_relation_kind => 'view',
	search_path => 'pg_temp, public, pg_catalog',
	temp_tablespaces => 'pg_default',
	TimeZone => 'Asia/Tokyo',
	timezone_abbreviations => 'Australia'
);

# These end the caller's own statement, connection or transaction, as they should.
my $timeouts = '(statement|lock|session|tcp_user|transaction)_timeout$';
my $settings = $node->json(<<"SQL");
SELECT json_object_agg(name, CASE vartype WHEN 'bool' THEN '{on,off}' WHEN 'enum' THEN enumvals
                                          WHEN 'string' THEN NULL ELSE ARRAY[min_val, max_val] END)
  FROM pg_settings WHERE context = 'user' AND name !~ '$timeouts'
SQL
for my $name (sort keys %$settings)
{
	$settings->{$name} //=
	  [ $text_values{$name} // die "no value for $name" ];
}
cmp_ok(scalar keys %$settings, '>', 100, 'the settings are found');

# The caller's own statement is planned before the setting changes, and so is not logged.
my $script = '';
for my $name (sort keys %$settings)
{
	$script .= <<"SQL" for @{ $settings->{$name} };
BEGIN;
DECLARE call CURSOR FOR $ask $fields;
SET LOCAL client_min_messages = log;
SET LOCAL "$name" = '$_';
\\echo $name $_
FETCH call;
ROLLBACK;
SQL
}
my ($out, $err) = $node->as('north', "\\set ON_ERROR_ROLLBACK on\n$script");
my %answers = split /\n/, $out;
is_deeply([ grep { $answers{$_} ne $usual } sort keys %answers ],
	[], 'SET changes no answer');
cmp_ok(scalar keys %answers, '>', 200, 'each value was tried');
unlike(
	$err,
	qr/ad_client_id|:relid|RANGETBLENTRY|STATISTICS/,
	'SET shows nothing of the secured query'
);

# The same from the start of a connection, where RESET would not help and
# PostgreSQL's defaults stand in.
my %lasting = (
	%text_values{qw(DateStyle TimeZone timezone_abbreviations)},
	array_nulls => 'off',
	bytea_output => 'escape',
	extra_float_digits => -15,
	IntervalStyle => 'iso_8601',
	quote_all_identifiers => 'on',
	transform_null_equals => 'on'
);
{
	local $ENV{PGOPTIONS} = join ' ',
	  map { "-c $_=" . ($lasting{$_} =~ s/ //r) } keys %lasting;
	is($node->as('north', "$ask $fields"),
		$usual, 'connection options change no answer');
}
$node->as('north', join '',
	map { "ALTER ROLE north SET $_ = '$lasting{$_}';" } keys %lasting);
is($node->as('north', 'SHOW TimeZone'), 'Asia/Tokyo',
	'a login alters itself');
is($node->as('north', "$ask $fields"), $usual,
	'ALTER ROLE changes no answer');

(undef, $err) = $node->as('north', 'SET ai_gateway.worker_memory = 1');
like($err, qr/permission denied/, "the gateway's own settings are closed");

done_testing();
