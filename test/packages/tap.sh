# The few words of Test::More that the tests here use.
# shellcheck shell=bash

tests=0

# report STATUS NAME GOT EXPECTED
report() {
	tests=$((tests + 1))
	if (($1 == 0)); then
		echo "ok $tests - $2"
	else
		echo "not ok $tests - $2"
		printf '     got: %s\nexpected: %s\n' "$3" "$4" | sed 's/^/# /'
	fi
}

# is GOT EXPECTED NAME
is() {
	local status=0

	[[ $1 == "$2" ]] || status=1
	report "$status" "$3" "$1" "$2"
}

# like GOT REGEX NAME
like() {
	local status=0

	[[ $1 =~ $2 ]] || status=1
	report "$status" "$3" "$1" "/$2/"
}

done_testing() {
	echo "1..$tests"
}

skip_all() {
	report 0 "# SKIP $1"
	done_testing
	exit
}
