# What every script needs: messages, and a workspace that goes away at exit.
# shellcheck shell=bash

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# Prints the comment that opens the calling script.
usage() {
	sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# Runs a command, and shows its output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) && return
	say "$output"
	return 1
}

# PostgreSQL refuses to run as root. The stand-in is "nobody", not "postgres",
# which could write to the machine's real clusters.
unprivileged() {
	if ((EUID == 0)); then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env HOME=/nonexistent "$@"
	else
		"$@"
	fi
}

# Makes a directory that only the unprivileged user can enter.
make_private_directory() {
	mkdir -m 700 "$1"
	if ((EUID == 0)); then
		chown nobody: "$1"
	fi
}

copy_sources() {
	mkdir "$1"
	# tar's status 1 says that a file was saved while it was being read.
	{ tar -C "$project" -c --exclude=./.git --exclude=./build --exclude='*.o' --exclude='*.so' \
		--exclude='*.bc' --exclude=.deps --exclude=node_modules . || (($? == 1)); } | tar -C "$1" -x --no-same-owner --touch
	chmod -R u+w,a+rX "$1"
}

# Sets $workspace to a new directory, and $tree to a copy of the sources in it.
# Building there leaves the checkout as it is, and keeps parallel runs apart.
open_workspace() {
	local base=${TMPDIR:-/tmp}

	# A socket's path must be short, make cannot bear spaces, and the server has to get there.
	if [[ ! $base =~ ^/[[:alnum:]/._-]{1,40}$ ]] || ! unprivileged test -x "$base"; then
		base=/tmp
	fi
	umask 022
	workspace=$(mktemp -d "$base/ai_gateway.XXXXXX")
	trap close_workspace EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM

	tree=$workspace/tree
	chmod 755 "$workspace"
	copy_sources "$tree"
}

# Stops every server below the workspace, those that a test left behind too.
close_workspace() {
	local pid_file

	trap '' HUP INT TERM
	cd /
	while IFS= read -r pid_file; do
		unprivileged "${bindir:?}/pg_ctl" stop -s -m immediate -D "${pid_file%/*}" || true
	done < <(find "$workspace" -name postmaster.pid)
	rm -rf "$workspace"
}
