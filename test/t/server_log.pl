# The server log shows every statement that fails, and no credential.
use strict;
use warnings;

use Gateway;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node =
  Gateway->start_erp('server_log', 'log_parameter_max_length_on_error = -1');
$node->add_agent('bot', 102);
my $administrator = $node->sql('SELECT session_user');

# What the log gains from a script, and what its client is told.
sub logged
{
	my ($login, $script) = @_;
	my $offset = -s $node->logfile;
	my (undef, $complaint) = $node->as($login, $script);
	my $log = slurp_file($node->logfile, $offset);

	return wantarray ? ($log, $complaint) : $log;
}

for my $statement (
	q{SELECT /* create_agent */ 'seen', 1/0},
	q{SELECT /* create_agent( */ 'seen', 1/0},
	q{SELECT /* /* */ rotate_password() */ 'seen', 1/0},
	q{SELECT 'create_agent(', 'seen', 1/0},
	q{SELECT E'\\' alter_agent(', 'seen', 1/0},
	q{SELECT $x$ $$ create_agent($x$, 'seen', 1/0},
	q{SELECT 1/0 AS create_agent, 'seen'},
	q{SELECT 1/0 AS "create_agent(", 'seen'},
	q{SELECT 1/0 AS ai_session, 'seen'},
	q{SELECT /* create_agent( */ 'seen},
	q{DO $$ BEGIN /* create_agent( */ EXECUTE 'SELECT 1/0'; END $$},
	q{SELECT * FROM adempiere.c_order WHERE description = 'rotate_password'},
	q{SELECT 1/0, 'd41d8cd98f00b204e9800998ecf8427e'}
  )
{
	like(
		logged('bot', $statement),
		qr/STATEMENT:  \Q$statement\E$/m,
		"logged whole: $statement"
	);
}

my %shown_as = (
	q{SELECT create_agent('a', 'No Role', 'sesame')} =>
	  q{SELECT create_agent(?, ?, ?)},
	q{SELECT ai_gateway."create_agent" /**/ ('a', 'b', pasword => 'sesame')}
	  => q{SELECT ai_gateway."create_agent" /**/ (?, ?, pasword => ?)},
	q{SELECT CREATE_AGENTS('a', 'b', $p$ses'ame$p$)} =>
	  q{SELECT CREATE_AGENTS(?, ?, ?)},
	q{SELECT create_agent('a', 'b', "sesame")} =>
	  q{SELECT create_agent(?, ?, ?)},
	q{SELECT create_agent('a', 'b', sesame)} =>
	  q{SELECT create_agent(?, ?, ?)},
	q{SELECT create_agent('a', 'b' 'sesame')} =>
	  q{SELECT create_agent(?, ? ?)},
	q{SELECT create_agent('a', 'b', expires => 'sesame')} =>
	  q{SELECT create_agent(?, ?, expires => ?)},
	q{SELECT create_agent('a, 'b', 'x)sesame')} => q{SELECT create_agent(?},
	q{SELECT 'x, create_agent('a', 'b', 'sesame')} =>
	  q{SELECT 'x, create_agent(?},
	q{SELECT create_agent('a', 'b'), 'sesame')} =>
	  q{SELECT create_agent(?, ?), ?)},
	q{SELECT rotate_password 'bot', 'sesame'} =>
	  q{SELECT rotate_password ?, ?},
	q{SELECT rotate_password(p) + 1 FROM (VALUES ('sesame')) v(p)} =>
	  q{SELECT rotate_password(?) + 1 FROM (VALUES (?)) v(p)},
	q{SELECT rotate_password((SELECT name FROM nowhere), 'sesame')} =>
	  q{SELECT rotate_password((SELECT name FROM nowhere), ?)},
	q{SELECT 1/0, 'seen' \; SELECT rotate_password('bot', 'sesame')} =>
	  q{SELECT 1/0, 'seen' ; SELECT rotate_password(?, ?)},
	q{SELECT 1/0, 'seen' /* rotate_password('bot', 'sesame') */} =>
	  q{SELECT 1/0, 'seen' /* rotate_password(?, ?) */},
	q{DO $$ DECLARE p text := 'sesame'; BEGIN PERFORM create_agent(p); END $$}
	  => q{DO $$ DECLARE p text := ?; BEGIN PERFORM create_agent(?); END $$},
	q{DO $$ BEGIN EXECUTE format('SELECT create_agent(%L)', 'sesame'); END $$}
	  => q{DO $$ BEGIN EXECUTE format(?, ?); END $$},
	q{PREPARE p AS SELECT rotate_password('nobody', $1); EXECUTE p('sesame')}
	  => q{EXECUTE p(?)}
);
for my $statement (sort keys %shown_as)
{
	my $log = logged($administrator, $statement);

	like(
		$log,
		qr/STATEMENT:  \Q$shown_as{$statement}\E$/m,
		"logged without its values: $statement"
	);
	unlike($log, qr/ses'?ame/, 'and the password is nowhere');
}
like(
	(logged($administrator, q{SELECT create_agent('a', 'No Role', 'x')}))[1],
	qr/"No Role"/,
	'the client gets the whole message'
);

my $token = $node->call('bot', 'ai_open_session()')->{session};
my $hmac = 'c0ffee12' x 8;
for my $statement (
	"SELECT ai_whoami(session => '$token'), 'seen', 1/0",
	"SELECT ai_whoami(NULL, '$token'), 'seen', 1/0",
	"SELECT 'seen', ai_whoami('$token'::integer)",
	"SELECT 'seen', ai_whoami(session => '$token)",
	"SELECT 'seen', 1/0, ai_secure_query('x', signature => '100:1:$hmac')",
	"SELECT 'seen', 1/0, ai_call_tool('x', '{\"session\": \"$token\"}')"
  )
{
	my $log = logged('bot', $statement);

	like($log, qr/STATEMENT: .*'seen'/, "a tool's call is logged");
	unlike($log, qr/$token|$hmac/, 'without its token or signature');
}

$node->sql("ALTER SYSTEM SET $_")
  for "log_statement = 'all'", 'log_min_duration_statement = 0';
$node->restart;
my $log = logged($administrator,
	q{SELECT rotate_password('bot', 'sesame'), 1 AS seen});
like(
	$log,
	qr/statement: SELECT rotate_password\(\?, \?\), 1 AS seen/,
	'a statement that succeeds is logged on request'
);
unlike($log, qr/sesame/, 'without the password');

my $offset = -s $node->logfile;
$node->pgbench(
	"--no-vacuum --transactions=1 --protocol=extended -Dpassword=sesame -Dtoken=$token",
	0,
	[qr{processed: 1/1}],
	[qr//],
	'bound parameters',
	{
		bound =>
		  "SELECT rotate_password('bot', :password);\nSELECT ai_whoami(session => :token);"
	}
);
unlike(slurp_file($node->logfile, $offset),
	qr/sesame|$token/, 'nor are credentials logged as parameters');

# German quotes with other marks.  LANGUAGE needs no locale to be installed.
$node->stop;
$node->append_conf('postgresql.conf', "lc_messages = 'C.UTF-8'");
{
	local $ENV{LANGUAGE} = 'de';
	$node->start;
}
SKIP:
{
	skip 'this server speaks no German', 6
	  unless logged('bot', 'SELECT 1/0') =~ /durch Null/;

	for my $arguments (
		q{'b', expires => 'sesame'},
		q{'b' 'sesame'},
		q{'b', "sesame""a""b"}
	  )
	{
		my ($translated, $complaint) =
		  logged($administrator, "SELECT create_agent('a', $arguments)");

		like($complaint, qr/FEHLER: .*sesame/,
			'the client is told in German');
		unlike($translated, qr/sesame/,
			"the log has no password: $arguments");
	}
}

done_testing();
