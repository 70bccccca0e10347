# A call's time zone is the database's, whatever the client or the login has set.
use strict;
use warnings;

use Gateway;
use Test::More;

my $node = Gateway->start_erp(
	'time_zone',
	"timezone = 'Asia/Kolkata'",
	"log_timezone = 'UTC'"
);
$node->add_agent('north', 103);

sub is_zone
{
	my ($zone, $noon, $name, $prelude) = @_;

	is(
		$node->as('north', ($prelude // '') . <<"SQL"),
SELECT me ->> 'time_zone', (me ->> 'today')::date = (now() AT TIME ZONE '$zone')::date,
       ai_secure_query(\$\$SELECT TIMESTAMPTZ '2026-01-01 12:00Z'::time\$\$) #>> '{rows,0,0}'
  FROM ai_whoami() me
SQL
		"$zone|t|$noon",
		$name
	);
	return;
}

is_zone('Asia/Kolkata', '17:30:00', "the server's zone");

local $ENV{PGTZ} = 'Pacific/Kiritimati';
is_zone('Asia/Kolkata', '17:30:00', "the server's, not the client's");

$node->sql("ALTER DATABASE postgres SET timezone = 'Pacific/Pago_Pago'");
is_zone('Pacific/Pago_Pago', '01:00:00', "the database's, not the client's");
is_zone(
	'Pacific/Pago_Pago', '01:00:00',
	'nor that of SET', "SET timezone = 'Asia/Tokyo';"
);

$node->sql("SELECT create_agent('second', '103')");
is(
	$node->sql(
		<<'SQL'), 't', "an administrator's write has the database's time");
SELECT abs(extract(epoch FROM max(Created) - (now() AT TIME ZONE 'Pacific/Pago_Pago'))) < 3600
  FROM AD_User WHERE AD_User_ID = (SELECT max(AD_User_ID) FROM AD_User)
SQL

delete $ENV{PGTZ};
$node->sql("ALTER ROLE north SET timezone = 'Asia/Tokyo'");
is_zone('Pacific/Pago_Pago', '01:00:00', "nor the login's");

done_testing();
