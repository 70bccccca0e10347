# Runs command lines side by side, one for each core, and adds up their tests.
# shellcheck shell=bash

# Prints a job's output in one piece when it ends, and then its counts to $totals.
# A job that fails without saying how many tests did counts as one failure.
run_job() {
	local log status=0 passed failed

	log=$(mktemp)
	bash -c "$1" >"$log" 2>&1 </dev/null || status=$?
	read -r passed failed < <(sed -nE '$s/^([0-9]+) passed, ([0-9]+) failed$/\1 \2/p' "$log")
	if ((status != 0 && failed == 0)); then
		failed=1
	fi
	{
		flock 9
		echo "== $1 ($SECONDS s, exit status $status)"
		cat "$log"
		echo "${passed:-0} ${failed:-0}" >&9
	} 9>>"${totals:?}"
	rm "$log"
}

# run_jobs COMMAND_LINE...
# They start in the order given, so put the longest first.
run_jobs() {
	local totals status=0

	totals=$(mktemp)
	export -f run_job
	# shellcheck disable=SC2016 # the inner shell expands it
	printf '%s\0' "$@" | totals=$totals xargs -0 -n 1 -P "$(nproc)" bash -c 'run_job "$1"' job || status=1
	echo "== In all ($SECONDS s)"
	awk '{ passed += $1; failed += $2 } END { print passed + 0, "passed,", failed + 0, "failed"; exit failed > 0 }' "$totals" || status=1
	rm "$totals"
	return "$status"
}

# test_job MAJOR [SUITE...]
# Prints the command line that tests a major, which it installs if need be.
test_job() {
	local config

	config=$(pg_config_of "$1") || return
	printf 'PG_CONFIG=%q scripts/test %s\n' "$config" "${*:2}"
}
