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
	is "$("$program" report --csv - idempiere | grep -w bot | grep -c ai_secure_query)" 3 "$label: and reports the three calls"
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

# form_key PAGE
form_key() {
	sed -n 's/.*name="form_key" value="\([^"]*\)".*/\1/p' <<<"$1" | head -n 1
}

# test_person LABEL PROGRAM
# Someone signs in to the console, makes a token there, and asks with it.
test_person() {
	local label=$1 url=http://localhost:8089 secret line log pid page token browser

	secret=$(psql -XAt -d idempiere -c "SELECT ai_gateway.create_portal('portal') ->> 'password'")
	quietly psql -X -d idempiere -c "SELECT ai_gateway.admit_role('North Sales', tables => '{*}')"
	exec {log}< <(PGUSER=portal PGPASSWORD=$secret PGDATABASE=idempiere exec "$2" serve --port 0 --public-url "$url" 2>&1)
	pid=$!
	read -r line <&"$log"
	[[ $line =~ listening\ on\ http://(127\.0\.0\.1:[0-9]+) ]] || die "the console did not start: $line"
	browser=(curl --silent --noproxy '*' --connect-to "::${BASH_REMATCH[1]}" --location
		--cookie "$workspace/$label.cookies" --cookie-jar "$workspace/$label.cookies")

	page=$("${browser[@]}" "$url/connections")
	page=$("${browser[@]}" -d "form_key=$(form_key "$page")" -d name=North+Rep -d password=secret-password-103 "$url/sign-in")
	like "$page" 'North Rep.*Connect an assistant' "$label: a person signs in to the console"
	is "$("${browser[@]}" "$url/static/console.css")" "$(<"${tree:?}/src/program/console/static/console.css")" \
		"$label: which has its style sheet"
	token=$("${browser[@]}" -d "form_key=$(form_key "$page")" -d label=script -d role_id=103 -d days=30 "$url/connections/token" |
		grep -o 'aig_pt_[0-9a-f]*' || true)
	is "$(jq -n --arg sql "$question" '{$sql}' | "${browser[@]}" -H "Authorization: Bearer $token" -d @- "$url/api/ai/query" |
		jq -c .rows)" "$rows" "$label: the token that they make there gets the row"
	is "$(jq -n '{text: "birtch läne"}' | "${browser[@]}" -H "Authorization: Bearer $token" -d @- "$url/api/ai/tools/ai_find" |
		grep -c 'Birch Lane Farm')" 1 "$label: and finds a misspelt name, which takes the contrib modules"
	is "$(psql -XAt -d idempiere -c "SELECT DISTINCT createdby FROM ai_gateway.aig_queryaudit WHERE aig_clientname = 'script'")" \
		103 "$label: the audit names them"
	kill "$pid"
	wait "$pid" || true
	exec {log}<&-
}
