# A test cluster whose database "postgres" holds the sample ERP and the extension.
package Gateway;

use strict;
use warnings;

use parent 'PostgreSQL::Test::Cluster';

use Exporter 'import';
use JSON::PP qw(decode_json);

our @EXPORT_OK = qw(literal);

# It would narrate every query.
{
	no warnings qw(once redefine);    ## no critic (ProhibitNoWarnings)
	*PostgreSQL::Test::BackgroundPsql::note = sub { };
}

sub literal
{
	my ($text) = @_;
	return "'" . ($text =~ s/'/''/gr) . "'";
}

# The arguments are for initdb.
sub init_gateway
{
	my ($self, @options) = @_;

	$self->init(
		allows_streaming => 1,
		extra => [ '--encoding=UTF8', '--locale=C.UTF-8', @options ]
	);
	$self->append_conf(
		'postgresql.conf',
		join "\n",
		"shared_preload_libraries = 'ai_gateway'",
		'log_statement = none',
		'max_connections = 100',
		'shared_buffers = 32MB'
	);
	return;
}

# Further arguments are lines for postgresql.conf.
sub start_empty
{
	my ($class, $name, @settings) = @_;
	my $node = $class->new($name);

	$node->init_gateway;
	$node->append_conf('postgresql.conf', $_) for @settings;
	$node->start;
	return $node;
}

sub start_erp
{
	my ($class, @arguments) = @_;

	return $class->start_empty(@arguments)->load_erp;
}

# Installs the current version, unless another is given.
sub load_erp
{
	my ($self, $version) = @_;

	$self->sql('\i test/sample/load.sql');
	$self->sql('CREATE EXTENSION ai_gateway'
		  . ($version ? " VERSION '$version'" : ''));
	$self->sql(
		'ALTER DATABASE :"DBNAME" SET search_path = ai_gateway, adempiere');
	return $self;
}

# The same cluster, with the methods below leading to another database.
sub in_database
{
	my ($self, $name) = @_;
	return bless { %$self, database => $name }, ref $self;
}

sub database
{
	my ($self) = @_;
	return $self->{database} // 'postgres';
}

# An agent that may read all that its role may, as often as it likes.
sub add_agent
{
	my ($self, $name, $role, %options) = @_;

	%options = (tables => '{*}', calls_per_minute => 100_000_000, %options);
	my $rest = join ', ', map { "$_ => " . literal($options{$_}) }
	  sort keys %options;
	return $self->json("SELECT create_agent('$name', '$role', $rest)");
}

# As the superuser; dies on an error.
sub sql
{
	my ($self, $sql) = @_;
	return $self->safe_psql($self->database, $sql);
}

# What the superuser is told on stderr.
sub complaint
{
	my ($self, $sql) = @_;
	return ($self->psql($self->database, $sql))[2];
}

sub json
{
	my ($self, $sql) = @_;
	return decode_json($self->sql($sql));
}

# Runs a script as a login, past any error.  Returns stdout, and in list context stderr too.
sub as
{
	my ($self, $login, $script) = @_;
	my (undef, $out, $err) = $self->psql(
		$self->database, $script,
		on_error_stop => 0,
		extra_params => [ '-U', $login ]
	);

	return wantarray ? ($out, $err) : $out;
}

# The decoded result of "SELECT $call".
sub call
{
	my ($self, $login, $call) = @_;
	my ($out, $err) = $self->as($login, "SELECT $call");

	die "$call: $err" if $err ne '';
	return decode_json($out);
}

sub query
{
	my ($self, $login, $sql) = @_;
	return $self->call($login, 'ai_secure_query(' . literal($sql) . ')');
}

# A connection that stays open.
sub connect_as
{
	my ($self, $login) = @_;
	return $self->background_psql(
		$self->database,
		on_error_stop => 0,
		extra_params => [ '-U', $login ]
	);
}

# Dies unless the query comes to return true.
sub await
{
	my ($self, $sql) = @_;

	$self->poll_query_until($self->database, $sql) or die "never true: $sql";
	return;
}

# Waits until a login's call is reading C_OrderLine, and returns its process.
sub await_running_call
{
	my ($self, $login) = @_;
	my $from =
	  "FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE usename = '$login' AND state = 'active'"
	  . " AND leader_pid IS NULL AND relation = 'c_orderline'::regclass";

	$self->await("SELECT count(*) > 0 $from");
	return $self->sql("SELECT pid $from");
}

# Kills a server process outright, and waits until the server has recovered.
sub crash
{
	my ($self, $pid) = @_;
	my $offset = -s $self->logfile;

	kill 'KILL', $pid or die "could not kill $pid";
	$self->wait_for_log(qr/reinitializing.*ready to accept connections/s,
		$offset);
	return;
}

1;
