# Holds the man page to --help. Both are boiled down to lines of
# "command option" and "command option default".
# shellcheck shell=bash

options_in_help() {
	"$1" --help | perl -nE '
		$command = $1 if /^([a-z]+)\b.*: /;
		$command = "any" if /^$/;
		next unless /^  --/;
		say "$command $_" for @options = /--[a-z-]+/g;
		say "$command $options[0] $1" if /\((\S+)\)$/' | sort -u
}

options_in_manual() {
	zcat "$1" | perl -nE '
		s/\\-/-/g;
		$command = "any" if /^\.SH/;
		$command = $1 if /^\.SS (\w+)/;
		if ($previous =~ /^\.T[PQ]/) { say "$command $_" for @options = /--[a-z-]+/g }
		say "$command $options[0] $1" if /\(default (\S+)\)/;
		$previous = $_' | sort -u
}

# test_manual PROGRAM PAGE
test_manual() {
	like "$(options_in_help "$1")" 'serve --port [0-9]+' "--help has options and defaults"
	is "$(diff <(options_in_help "$1") <(options_in_manual "$2"))" '' "the man page has the same, for each command"
	is "$(LC_ALL=C.UTF-8 man --warnings --local-file "$2" 2>&1 >/dev/null)" '' "it renders without a warning"
}
