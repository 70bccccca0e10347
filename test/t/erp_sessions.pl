# A row of AD_Session that the ERP keeps locked holds up no other.
use strict;
use warnings;

use Gateway;
use Test::More;

my $node = Gateway->start_erp('erp_sessions');
$node->add_agent('bot', 102);
$node->call('bot', 'ai_open_session()') for 1 .. 3;

my $rows = 'FROM ad_session JOIN session USING (ad_session_id)';
my $processed = "SELECT string_agg(processed, '' ORDER BY session_id) $rows";
$node->await("SELECT count(*) = 3 $rows");

my $erp = $node->background_psql('postgres');
$erp->query_safe(
	"BEGIN; SELECT 1 $rows WHERE session_id = 2 FOR UPDATE OF ad_session");
$node->sql("SELECT revoke_agent('bot')");
is($node->sql($processed), 'YNY', 'the sessions around it are ended');

$erp->query_safe('COMMIT');
$erp->quit;
$node->sql("SELECT revoke_agent('bot')");
ok($node->poll_query_until('postgres', $processed, 'YYY'),
	'and it is, once it is free');

done_testing();
