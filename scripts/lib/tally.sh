# Counts the results of the test runners, which speak TAP or pg_regress's format.
# shellcheck shell=bash

passed=0
failed=0
skipped=0

# Prints "passed failed skipped" for a runner's output. A runner that breaks its
# plan or bails out has failed, whatever it reported until then.
count_results() {
	awk '
		/^ok( |$)/ && toupper($0) ~ /# *SKIP/	{ skipped++; next }
		/^not ok( |$)/ && toupper($0) ~ /# *TODO/	{ skipped++; next }
		/^ok( |$)/ || /^test .* \.\.\. ok /	{ passed++ }
		/^not ok( |$)/ || /^test .* \.\.\. FAILED/	{ failed++ }
		/^(not )?ok( |$)/	{ tap = 1 }
		/^1\.\.[0-9]+/	{ planned = substr($1, 4) + 0; has_plan = 1 }
		/^Bail out!/	{ broken = 1 }
		END {
			total = passed + failed + skipped
			if (has_plan ? planned != total : tap || total == 0)
				broken = 1
			print passed + 0, (broken && !failed ? 1 : failed + 0), skipped + 0
		}' "$1"
}

# tally LABEL LOG COMMAND...
# Runs a test runner and adds up its results. All it prints goes to LOG; the
# terminal gets the lines that do not just say that a test passed.
tally() {
	local label=$1 log=$2 status=0 start=$SECONDS good bad skips
	shift 2

	"$@" >"$log" 2>&1 </dev/null || status=$?
	read -r good bad skips < <(count_results "$log")
	if ((status != 0 && bad == 0)); then
		bad=1
	fi
	if ((bad)); then
		grep -av -E '^ok( |$)|^test .* \.\.\. ok ' "$log" || true
		echo "FAILED  $label: $bad of $((good + bad)), exit status $status"
	else
		grep -a '^#' "$log" | grep -av -E '^# (Subtest:|[a-z_]+ [0-9.]+$)' || true
		echo "ok      $label: $good in $((SECONDS - start)) s"
	fi
	passed=$((passed + good))
	failed=$((failed + bad))
	skipped=$((skipped + skips))
}

print_totals() {
	((skipped == 0)) || echo "$skipped skipped"
	echo "$passed passed, $failed failed"
}
