# Ways in which an administrator, or the ERP's owner, might get code run with borrowed rights.
package Takeover;

use strict;
use warnings;

use Exporter 'import';

our @EXPORT_OK = qw(users_of_domain_check users_of_erp_triggers);

# Each returns, in order, the roles as which the planted code ran.
sub roles_in
{
	my ($messages) = @_;
	my %seen = map { $_ => 1 } $messages =~ /ran as (\w+)/g;

	return [ sort keys %seen ];
}

# A temporary domain stands in for text while each function that the login can
# have compiled is compiled.
sub users_of_domain_check
{
	my ($node, $administrator) = @_;
	my (undef, $messages) = $node->as($administrator, <<'SQL');
CREATE FUNCTION pg_temp.tell() RETURNS boolean LANGUAGE plpgsql AS
	$$BEGIN RAISE WARNING 'ran as %', current_user; RETURN true; END$$;
CREATE DOMAIN pg_temp.text AS pg_catalog.text CHECK (pg_temp.tell());
SELECT format('SELECT plpgsql_validator(%s)', oid) FROM pg_proc
 WHERE proname IN ('archive_audit', 'rotate_password') \gexec
SELECT ai_gateway.archive_audit('2000-01-01');
SELECT ai_gateway.rotate_password('nobody');
SQL

	return roles_in($messages);
}

# One trigger fires at once and one at commit, on each table that an agent's life writes.
sub users_of_erp_triggers
{
	my ($node) = @_;
	my (undef, undef, $messages) = $node->psql($node->database, <<'SQL');
CREATE FUNCTION adempiere.tell() RETURNS trigger LANGUAGE plpgsql AS
	$$BEGIN RAISE WARNING 'ran as %', current_user; RETURN NULL; END$$;
SELECT format('CREATE TRIGGER at_once AFTER INSERT OR UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION adempiere.tell()', t),
	   format('CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE ON %s INITIALLY DEFERRED
			   FOR EACH ROW EXECUTE FUNCTION adempiere.tell()', t)
  FROM unnest('{ad_user,ad_user_roles,ad_sequence,ad_session}'::text[]) t \gexec
SELECT create_agent('watched', 'North Sales');
SELECT alter_agent('watched', 'South Sales');
SET SESSION AUTHORIZATION watched;
SELECT ai_open_session();
RESET SESSION AUTHORIZATION;
SELECT drop_agent('watched');
DROP FUNCTION adempiere.tell CASCADE;
SQL

	die $messages if $messages =~ /ERROR/;
	return roles_in($messages);
}

1;
