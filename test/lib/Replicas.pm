# Streaming standbys of a Gateway cluster.
package Replicas;

use strict;
use warnings;

use Exporter 'import';
use Gateway;

our @EXPORT_OK = qw(start_standby await_journal);

# From a new base backup.  Further arguments are lines for postgresql.conf.
sub start_standby
{
	my ($primary, $name, @settings) = @_;
	my $standby = Gateway->new($name);

	$primary->backup($name);
	$standby->init_from_backup($primary, $name, has_streaming => 1);
	$standby->append_conf('postgresql.conf', join "\n", @settings, '');
	$standby->start;
	return $standby;
}

# Waits until the servers have emptied their journals.
sub await_journal
{
	my (@nodes) = @_;

	$_->await('SELECT waiting_files = 0 FROM journal_status()') for @nodes;
	return;
}

1;
