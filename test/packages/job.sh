# The main job, done with nothing but the files installed below a directory.
# shellcheck shell=bash

question="SELECT Name, TaxID FROM C_BPartner WHERE Name LIKE 'Birch%'"
rows='[["Birch Lane Farm","[REDACTED]"]]'

# start_installed_server ROOT
# Sets $password to that of an agent "bot", in the database "idempiere".
start_installed_server() {
	local bindir=${bindir:?}

	relocate_postgresql "$1"
	touch "${workspace:?}/stage.conf"
	start_server
	create_sample_database idempiere
	ask_agents_for_passwords
	password=$(psql -XAt -d idempiere -c "SELECT ai_gateway.create_agent('bot', 'North Sales', tables => '{*}') ->> 'password'")
}

as_agent() {
	PGUSER=bot PGPASSWORD=$password PGDATABASE=idempiere "$@"
}

ask() {
	as_agent psql -XAt -c "SELECT ai_secure_query(\$\$$1\$\$)"
}

ask_over_mcp() {
	jq -nc --arg sql "$question" '
		{id: 1, method: "initialize",
		 params: {protocolVersion: "2025-06-18", capabilities: {}, clientInfo: {name: "test", version: "1"}}},
		{method: "notifications/initialized"},
		{id: 2, method: "tools/call", params: {name: "ai_secure_query", arguments: {$sql}}}
		| .jsonrpc = "2.0"' | as_agent "$1" mcp | jq -r 'select(.id == 2).result.content[0].text'
}

# test_main_job LABEL ROOT PROGRAM
test_main_job() {
	local label=$1 root=$2 program=$3 postmaster

	postmaster=$(head -n 1 "$PGHOST/data/postmaster.pid")
	is "$(unprivileged grep -o -m 1 '/.*/ai_gateway\.so' "/proc/$postmaster/maps")" \
		"$root$("$PG_CONFIG" --pkglibdir)/ai_gateway.so" "$label: the server runs the installed library"
	is "$(ask "$question" | jq -c .rows)" "$rows" "$label: an agent gets its row, with the secret masked"
	is "$(ask 'SELECT rolname FROM pg_authid' | jq -r .status)" PermissionDenied "$label: and is refused a catalog"
	is "$(ask_over_mcp "$program" | jq -c .rows)" "$rows" "$label: the program gives the same row over MCP"
	is "$("$program" report --csv - idempiere | grep -c ai_secure_query)" 3 "$label: and reports the three calls"
}

# Runs the unit's command with its settings, but for our server and on a free port.
exec_service() {
	local root=$1 unit host=$PGHOST port=$PGPORT

	unit=$(find "$root" -name ai-gateway.service)
	set -a
	# shellcheck source=/dev/null
	source "$root$(sed -n 's/^EnvironmentFile=//p' "$unit")"
	PGHOST=$host PGPORT=$port exec sh -c "exec $root$(sed -n 's/^ExecStart=//p' "$unit") --port 0"
}

# test_service ROOT
test_service() {
	local line log pid url status=0 get=(curl --silent --noproxy '*')

	exec {log}< <(exec_service "$1" 2>&1)
	pid=$!
	read -r line <&"$log"
	like "$line" 'listening on http://127\.0\.0\.1:' "the service listens on loopback"
	url=${line##* }/api/ai
	is "$("${get[@]}" -o /dev/null -w '%{http_code}' "$url/health")" 200 "it finds the server"
	is "$(jq -n --arg sql "$question" '{$sql}' | "${get[@]}" -H "Authorization: Bearer bot:$password" -d @- "$url/query" |
		jq -c .rows)" "$rows" "it gives the same row over HTTP"
	kill "$pid"
	wait "$pid" || status=$?
	exec {log}<&-
	is "$status" 0 "it stops cleanly at SIGTERM"
}
