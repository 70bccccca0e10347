# Finds PostgreSQL and the tools, and installs the missing ones from Debian.
# shellcheck shell=bash

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

apt_get() {
	quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Scripts that run side by side take turns to install. A daemon that a package
# starts must not inherit the lock.
in_turn() {
	{ flock 9 && "$@" 9<&-; } 9<"${project:?}/scripts/lib/packages.sh"
}

# Where there is no dpkg, the tools are the user's to provide.
require_packages() {
	command -v dpkg-query >/dev/null || return 0
	in_turn install_missing "$@"
}

install_missing() {
	local package missing=()

	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID != 0)) && ! command -v sudo >/dev/null; then
		die "packages are missing, and so is sudo. As root, run: apt-get update && apt-get install ${missing[*]}"
	fi
	say "Installing ${missing[*]}"
	apt_get update || say "Could not refresh the package lists; trying the ones at hand."
	apt_get install -y --no-install-recommends "${missing[@]}" || die "could not install ${missing[*]}"
}

# Debian's server package would create and start a cluster that nobody asked for.
install_server() {
	local veto=/etc/postgresql-common/createcluster.d/ai_gateway.conf status=0

	as_root mkdir -p "${veto%/*}"
	echo 'create_main_cluster = false' | as_root tee "$veto" >/dev/null
	(require_packages "postgresql-$1") || status=$?
	as_root rm "$veto"
	return "$status"
}

# The newest supported server that is installed, if any.
installed_major() {
	local major

	for major in 18 17 16 15; do
		if [[ -x /usr/lib/postgresql/$major/bin/postgres ]]; then
			echo "$major"
			return
		fi
	done
}

# Sets $PG_CONFIG, unless the user has, and from it $bindir.
require_postgresql() {
	local major

	if [[ -z ${PG_CONFIG:-} ]]; then
		command -v dpkg-query >/dev/null || die "this is not Debian: set PG_CONFIG to your PostgreSQL's pg_config"
		major=$(installed_major)
		if [[ -z $major ]]; then
			((EUID == 0)) || command -v sudo >/dev/null ||
				die "PostgreSQL is missing, and so is sudo. Run this script once as root, or set PG_CONFIG."
			require_packages postgresql-common
			major=$(/usr/share/postgresql-common/supported-versions | tail -n 1)
			install_server "$major"
		fi
		require_packages "postgresql-server-dev-$major"
		PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
	fi
	require_packages gcc libc6-dev make pkg-config libpq-dev libcjson-dev libmicrohttpd-dev libcurl4-gnutls-dev libjose-dev libgnutls28-dev libargon2-dev libjs-chart.js
	bindir=$("$PG_CONFIG" --bindir) || die "cannot run $PG_CONFIG"
	export PG_CONFIG=$bindir/pg_config
}

# Installs what test/package-lock.json lists, in the workspace's copy of the sources.
require_node_modules() {
	command -v npm >/dev/null || require_packages nodejs npm
	[[ ! -d ${tree:?}/test/node_modules ]] || return 0
	quietly env -C "$tree/test" npm ci --prefer-offline --ignore-scripts --no-audit --no-fund ||
		die "could not install the packages of test/package.json"
}

# Prints the path of Prometheus's promtool. Debian 12 has it in the server's package,
# which would start a daemon, so the package is only unpacked, in the user's cache.
promtool_path() {
	local prefix=${AI_GATEWAY_CACHE:-/var/tmp/ai_gateway.$EUID}/promtool

	command -v promtool && return
	mkdir -p "${prefix%/*}"
	[[ -O ${prefix%/*} ]] || die "${prefix%/*} belongs to another user; set AI_GATEWAY_CACHE"
	in_turn unpack_promtool "$prefix"
	echo "$prefix/usr/bin/promtool"
}

unpack_promtool() {
	local package=prometheus

	[[ ! -x $1/usr/bin/promtool ]] || return 0
	command -v dpkg-deb >/dev/null || die "promtool is missing: install it from Prometheus"
	apt_get update || say "Could not refresh the package lists; trying the ones at hand."
	if apt-cache show promtool >/dev/null 2>&1; then
		package=promtool
	fi
	mkdir -p "$1"
	quietly env -C "$1" apt-get -qq download "$package" || die "could not download $package"
	dpkg-deb --fsys-tarfile "$1/$package"_*.deb | tar -C "$1" -x ./usr/bin/promtool
	rm "$1/$package"_*.deb
}

# conda_prefix PACKAGE=VERSION
# Prints where conda-forge's build of it is, after installing it in the user's cache.
conda_prefix() {
	local prefix=${AI_GATEWAY_CACHE:-/var/tmp/ai_gateway.$EUID}/${1/=/-}

	mkdir -p "${prefix%/*}"
	[[ -O ${prefix%/*} ]] || die "${prefix%/*} belongs to another user; set AI_GATEWAY_CACHE"
	in_turn install_from_conda "$1" "$prefix"
	echo "$prefix"
}

install_from_conda() {
	[[ ! -d $2/bin ]] || return 0
	command -v micromamba >/dev/null || die "$1 comes from conda-forge: install micromamba"
	say "Installing $1 in $2"
	(umask 022 && quietly micromamba create -y -p "$2" --override-channels -c conda-forge "$1") ||
		die "could not install $1"
}

# Prints the pg_config of a major version: Debian's if Debian has it, or else conda-forge's.
pg_config_of() {
	local debian=/usr/lib/postgresql/$1/bin

	if [[ ! -x $debian/postgres ]]; then
		require_packages postgresql-common
		if ! /usr/share/postgresql-common/supported-versions | grep -qxF -e "$1"; then
			debian=$(conda_prefix "postgresql=$1") && echo "$debian/bin/pg_config"
			return
		fi
		install_server "$1"
	fi
	require_packages "postgresql-server-dev-$1"
	echo "$debian/pg_config"
}

# Prints the directory of PostgreSQL's Perl test modules. conda-forge has none,
# and those of any major will do.
tap_modules() {
	local modules

	modules=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
	if [[ ! -d $modules ]]; then
		modules=$(unset PG_CONFIG && require_postgresql && dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
	fi
	echo "$modules"
}

# Prints the path of a Node.js of version 22 or later; nothing if there is no way to get one.
node_22() {
	if (($(node -p 'parseInt(process.versions.node)') >= 22)); then
		command -v node
	elif command -v micromamba >/dev/null; then
		echo "$(conda_prefix nodejs=22)/bin/node"
	fi
}
