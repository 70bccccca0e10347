# A logical copy of an ERP whose own server lacks the extension, as docs/managed.md has it.
use strict;
use warnings;

use Gateway qw(literal);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils qw(run_command);
use Test::More;

my $erp = PostgreSQL::Test::Cluster->new('erp');
$erp->init(
	allows_streaming => 'logical',
	extra => [ '--encoding=UTF8', '--locale=C.UTF-8' ]
);
$erp->start;
$erp->safe_psql('postgres', '\i test/sample/load.sql');

my $copy = Gateway->start_empty('copy', 'wal_retrieve_retry_interval = 1ms');
my $source = $erp->connstr('postgres');

$copy->sql((run_command([ 'pg_dump', '--schema-only', $source ]))[0]);
$copy->sql('ALTER DATABASE postgres SET search_path = ai_gateway, adempiere');
$erp->safe_psql('postgres',
	'CREATE PUBLICATION erp FOR TABLES IN SCHEMA adempiere');
$copy->sql('CREATE SUBSCRIPTION erp CONNECTION '
	  . literal($source)
	  . ' PUBLICATION erp');
$copy->wait_for_subscription_sync($erp, 'erp');
$copy->sql('CREATE EXTENSION ai_gateway');

my $orders = q{ai_secure_query('SELECT count(*) FROM C_Order')};

sub erp_rows
{
	my ($node) = @_;

	return (
		run_command(
			[
				'pg_dump', '--data-only',
				'--schema=adempiere', $node->connstr('postgres')
			]
		)
	)[0] =~ s/^\\(un)?restrict .*//gmr;
}

my $before = erp_rows($copy);
like($before, qr/Birch Lane Farm/, 'the copy has the rows');
$copy->add_agent(
	'bot', 'North Sales',
	ad_user => 'North Rep',
	tools => '{ai_secure_query,ai_measure}'
);
is($copy->call('bot', $orders)->{rows}[0][0], 46, 'an agent reads its part');
is($copy->call('bot', q{ai_measure('{sales}')})->{status},
	'Success', 'and gets a figure');
is($copy->call('bot', 'ai_open_session()')->{status},
	'PermissionDenied', 'but no session');
ok($copy->json('SELECT verify_audit()')->{ok}, 'the audit verifies');
ok(erp_rows($copy) eq $before, "none of which wrote to the ERP's tables");

$erp->safe_psql('postgres',
	q{UPDATE AD_Role SET IsActive = 'N' WHERE Name = 'North Sales'});
$erp->wait_for_catchup('erp');
is($copy->call('bot', $orders)->{status},
	'PermissionDenied', 'a change of the role arrives, and binds');

done_testing();
