# Builds the extension and runs throwaway servers with it, all inside the
# workspace. A server listens on a socket in a private directory and nowhere
# else, which is why it can trust every login.
# shellcheck shell=bash

is_from_conda() {
	[[ $("$PG_CONFIG" --cc) == *-conda-* ]]
}

run_make() {
	local compiler=()

	if is_from_conda; then
		compiler=(CC="$tree/scripts/lib/conda/cc")
	fi
	make -C "${tree:?}" --no-print-directory PG_CONFIG="$PG_CONFIG" "${compiler[@]}" "$@"
}

# Builds $tree, and installs it below a directory.
install_extension() {
	say "Building for $("$PG_CONFIG" --version)"
	quietly run_make clean || die "the build failed"
	quietly run_make -s -j2 || die "the build failed"
	quietly run_make install DESTDIR="$1" || die "the installation failed"
}

# stage_postgresql PG_CONFIG [COMMIT]
# For a test that needs a second PostgreSQL. Builds the extension for it, and
# prints a directory of its programs, whose servers find the extension unaided.
# With a commit, the extension is built from that.
stage_postgresql() {
	local PG_CONFIG=$1 bindir stage

	bindir=$("$PG_CONFIG" --bindir) || die "cannot run $PG_CONFIG"
	stage=$(mktemp -d "${workspace:?}/stage.XXXXXX")
	chmod 755 "$stage"
	if [[ -n ${2:-} ]]; then
		git -C "${project:?}" archive --prefix=tree/ "$2" | tar -C "$stage" -x --no-same-owner --touch
	else
		copy_sources "$stage/tree"
	fi
	relocate_postgresql "$stage"
	tree=$stage/tree install_extension "$stage"
	echo "$bindir"
}

# Installs below $workspace/stage, and writes the settings that let a server
# find the extension there to $workspace/stage.conf.
build_extension() {
	local stage=${workspace:?}/stage

	if grep -qa extension_destdir "$bindir/postgres"; then
		cat >"$workspace/stage.conf" <<-EOF
			extension_destdir = '$stage'
			dynamic_library_path = '$stage$("$PG_CONFIG" --pkglibdir):\$libdir'
		EOF
	else
		touch "$workspace/stage.conf"
		relocate_postgresql "$stage"
	fi
	install_extension "$stage"
	export PATH=$tree/build:$bindir:$PATH
}

# Only Debian's PostgreSQL has extension_destdir. Others look for their files
# relative to their programs, so copies of those in the stage do as well.
# conda-forge's has its place written into it, which only micromamba can change.
relocate_postgresql() {
	local stage=$1 directory

	if is_from_conda; then
		MAMBA_REGISTER_ENVS=false quietly micromamba create -y -p "$stage${bindir%/*}" --clone "${bindir%/*}" ||
			die "could not copy ${bindir%/*}"
	else
		mkdir -p "$stage$bindir"
		cp "$bindir"/{postgres,initdb,pg_ctl} "$stage$bindir"
		for directory in "$bindir" "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --libdir)"; do
			mkdir -p "$stage$directory"
			cp -R --symbolic-link --no-clobber "$directory/." "$stage$directory" 2>/dev/null || true
		done
	fi
	bindir=$stage$bindir
}

# PGSERVICE, PGHOSTADDR or PGDATA could lead a client to a real cluster.
forget_connection_settings() {
	local name

	for name in "${!PG@}"; do
		[[ $name == PG_* ]] || unset "$name"
	done
}

prepare_extension() {
	forget_connection_settings
	require_postgresql
	open_workspace
	build_extension
}

# Starts a new server, and points the PG* variables and $server_log at it.
start_server() {
	local home=$workspace/server

	make_private_directory "$home"
	server_log=$home/server.log
	export PGHOST=$home PGPORT=54329 PGUSER=postgres

	quietly unprivileged env -C "$home" LC_ALL=C "$bindir/initdb" -D data --no-sync --auth=trust \
		--username="$PGUSER" --encoding=UTF8 --locale=C.UTF-8 || die "initdb failed"
	cat "$workspace/stage.conf" "$tree/test/regress.conf" - >>"$home/data/postgresql.conf" <<-EOF
		listen_addresses = ''
		unix_socket_directories = '$PGHOST'
		port = $PGPORT
	EOF
	resume_server
}

# Starts the server on the data directory that it has.
resume_server() {
	local home=$workspace/server

	if ! unprivileged env -C "$home" "$bindir/pg_ctl" start -s -D "$home/data" -l "$server_log" </dev/null; then
		cat "$server_log" >&2
		die "the server did not start"
	fi
}

stop_server() {
	unprivileged env -C / "$bindir/pg_ctl" stop -s -m immediate -D "$workspace/server/data" || true
	rm -rf "$workspace/server"
}

# Creates a database that holds the sample ERP and the extension.
create_sample_database() {
	createdb "$1"
	psql -X -q -d "$1" -v ON_ERROR_STOP=1 -f "$tree/test/sample/load.sql" -c 'CREATE EXTENSION ai_gateway'
}

# From now on only the superuser is trusted, as "ai-gateway serve" demands.
ask_agents_for_passwords() {
	printf 'local all %s\n' "$PGUSER trust" 'all scram-sha-256' >"$PGHOST/data/pg_hba.conf"
	psql -X -q -d postgres -o /dev/null -c 'SELECT pg_reload_conf()'
}
