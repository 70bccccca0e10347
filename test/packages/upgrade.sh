# A site that has used release 1.0, and upgrades to the files installed below a directory.
# shellcheck shell=bash

commit_of_1_0=9ade025

# Builds the extension 1.0, uses it, and keeps its stopped server in $workspace/used.
# Sets $head to that of its audit, and $password as start_installed_server does.
use_release_1_0() {
	local old=${workspace:?}/1.0 root=$workspace/1.0/root

	git -C "${project:?}" cat-file -e "$commit_of_1_0" 2>/dev/null || return 0
	mkdir -p "$root"
	git -C "$project" archive --prefix=tree/ "$commit_of_1_0" | tar -C "$old" -x --no-same-owner --touch
	quietly make -C "$old/tree" -j2 install COPT='-O0 -g0' SCRIPTS_built= DESTDIR="$root"
	start_installed_server "$root"
	head=$(psql -X -d idempiere -f "$old/tree/test/lib/history.sql" | jq -r .head)
	quietly psql -X -d idempiere -c "SELECT ai_gateway.lift_mask('C_BPartner', 'Name')"
	unprivileged env -C / "${bindir:?}/pg_ctl" stop -s -D "$PGHOST/data"
	mv "$PGHOST" "$workspace/used"
}

# start_upgraded_server LABEL ROOT
start_upgraded_server() {
	local label=$1 bindir=$bindir

	if [[ ! -d $workspace/used ]]; then
		report 0 "# SKIP $label: no upgrade, since these sources came without their history"
		start_installed_server "$2"
		return
	fi
	cp -a "$workspace/used" "$PGHOST"
	relocate_postgresql "$2"
	resume_server
	like "$(ask 'SELECT 1' 2>&1)" 'has version 1\.0.*ALTER EXTENSION ai_gateway UPDATE' "$label: a used 1.0 asks for its update"
	is "$(psql -X -d idempiere -c 'ALTER EXTENSION ai_gateway UPDATE' 2>&1)" 'ALTER EXTENSION' "$label: it updates"
	is "$(psql -XAt -d idempiere -c "SELECT ai_gateway.verify_audit('$head') ->> 'ok'")" true \
		"$label: its audit verifies against the head that 1.0 gave"
	like "$(psql -X -d postgres -c 'CREATE EXTENSION ai_gateway' 2>&1)" 'CREATE EXTENSION$' \
		"$label: another database can install it afresh"
}
