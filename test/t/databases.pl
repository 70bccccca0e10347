# Several ERP databases in one cluster: each has its own agents, rules and audit.
use strict;
use warnings;

use Gateway;
use Test::More;

# The launcher and one worker, so the databases must take turns.
my $node = Gateway->start_empty(
	'databases',
	'max_worker_processes = 2',
	'max_logical_replication_workers = 0'
);
my ($east, $west, $copy) = map { $node->in_database($_) } qw(east west copy);
my $name = 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001';

sub answer
{
	my ($database, $login) = @_;
	my $result = $database->query($login, $name);

	return $result->{error}
	  ? $result->{error}{message}
	  : $result->{rows}[0][0];
}

sub callers
{
	my ($database) = @_;

	$database->json('SELECT verify_audit()')->{ok} or return 'broken';
	return $database->sql(
		"SELECT string_agg(aig_agent, ' ' ORDER BY created) FROM aig_queryaudit WHERE aig_tool = 'ai_secure_query'"
	);
}

$node->sql('CREATE DATABASE east; CREATE DATABASE west');
for my $database ($east, $west)
{
	$database->load_erp;
	$database->sql(
		'UPDATE c_bpartner SET name = current_database() WHERE c_bpartner_id = 1001'
	);
	$database->add_agent($database->database . '_bot', 102);
}

is(answer($east, 'east_bot'), 'east', 'an agent reads its database');
is(answer($west, 'west_bot'), 'west', 'and another, another');
like(answer($west, 'east_bot'), qr/not an agent/, 'it is no agent elsewhere');
like(
	$west->complaint("SELECT create_agent('east_bot', '102')"),
	qr/already exists/,
	'its name is taken in the whole cluster'
);

$_->as($_->database . '_bot',
	"BEGIN; SELECT ai_secure_query('SELECT 1'); ROLLBACK")
  for $east, $west;
is(callers($east), 'east_bot east_bot', 'each has its own trail');
is(callers($west), 'west_bot east_bot west_bot', 'strangers included');

$west->sql("SELECT add_mask('C_BPartner', 'Name')");
is(answer($west, 'west_bot'), '[REDACTED]', 'a mask holds in its database');
$west->sql('SELECT set_enabled(false)');
like(answer($west, 'west_bot'), qr/switched off/, 'so does the switch');
is(answer($east, 'east_bot'), 'east', 'and neither in another');

# A copy for trying things out has the same agents, and so the same logins.
$east->sql('SELECT verify_audit()');
$node->sql(
	'CREATE DATABASE copy TEMPLATE east; ALTER DATABASE copy SET search_path = ai_gateway, adempiere'
);
is(answer($copy, 'east_bot'), 'east', 'an agent works in a copy');
is(
	callers($copy),
	callers($east) . ' east_bot',
	'whose chain goes its own way'
);

my $login =
  "SELECT rolpassword, setconfig FROM pg_authid r JOIN pg_db_role_setting ON setrole = r.oid WHERE rolname = 'east_bot'";
my $before = $node->sql($login);
like(
	$copy->complaint("SELECT rotate_password('east_bot')"),
	qr/belongs to database "east"/,
	'the copy cannot change the password'
);
$copy->sql(
	"SELECT alter_agent('east_bot', timeout => '1 hour'); SELECT drop_agent('east_bot')"
);
like(answer($copy, 'east_bot'), qr/not an agent/, 'it can drop its agent');
is($node->sql($login), $before, "which leaves the original's login as it is");

$copy->sql('SET ai_gateway.discard_audit = on; DROP EXTENSION ai_gateway');
$node->sql('DROP DATABASE west; ALTER DATABASE east RENAME TO north');
my $north = $node->in_database('north');
is(answer($north, 'east_bot'),
	'east', 'a database outlasts the others, and a change of name');
$north->sql("SELECT drop_agent('east_bot')");
is($node->sql($login), '', 'and still owns its logins');

done_testing();
