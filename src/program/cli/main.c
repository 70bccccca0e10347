/*
 * main.c
 *		The command line.
 */
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>

#include "program/program.h"

Options options = {.max_bytes = 60000,
				   .listen = "127.0.0.1",
				   .port = 8089,
				   .pool_size = 20,
				   .client_timeout = 30,
				   .format = "json"};

static const char help[] =
	"Usage: " PROGRAM " COMMAND [OPTION]... [CONNECTION]\n"
	"Lets an AI read an iDempiere database, through the extension ai_gateway.\n"
	"\n"
	"CONNECTION is a libpq connection string or URI; the PG* variables serve too.\n"
	"\n"
	"mcp: MCP on stdin and stdout, as the agent that connects\n"
	"  --max-bytes N        limit on a tool's result (60000)\n"
	"  --all-tools          also list the tools that are meant for applications\n"
	"\n"
	"serve: MCP at /mcp and the HTTP API, for \"Bearer <agent>:<password>\"\n"
	"  --listen ADDRESS     (127.0.0.1)\n"
	"  --port N             (8089)\n"
	"  --tls-cert FILE      a certificate in PEM, with --tls-key FILE\n"
	"  --allow-host NAME    a further name for the Host header; may be repeated\n"
	"  --allow-origin URL   a further Origin; may be repeated\n"
	"  --pool-size N        connections to the database (20)\n"
	"  --client-timeout N   seconds for a client to send a request (30)\n"
	"  --max-bytes N, --all-tools   as for mcp\n"
	"\n"
	"model: the model of the tables that the agent may read\n"
	"  --format FORMAT      json, edmx, openapi or etags (json)\n"
	"  --include PATTERNS   only these tables, as in 'C_*,M_Product'\n"
	"  --exclude PATTERNS   not these\n"
	"  --output FILE        in place of stdout\n"
	"\n"
	"report: a summary of the audit, for an auditor or an administrator\n"
	"  --html FILE          as one page\n"
	"  --csv FILE           every call; a FILE of - is stdout\n"
	"\n"
	"drafts: list the pending drafts, for an approver or an administrator\n"
	"  --all                      and the others too\n"
	"  --show ID                  one draft in full, with its digest\n"
	"  --approve ID --digest HEX  write it to the ERP's import table\n"
	"  --reject ID --reason TEXT\n"
	"\n"
	"  --help, --version\n"
	"\n"
	"Exit status: 0 on success, 1 on failure, 2 for wrong usage, 3 if the audit's\n"
	"chain is broken.\n";

/* An option's letter is known only here. */
static const struct option long_options[] = {
	{"max-bytes", required_argument, NULL, 'b'},
	{"all-tools", no_argument, NULL, 'a'},
	{"listen", required_argument, NULL, 'l'},
	{"port", required_argument, NULL, 'p'},
	{"tls-cert", required_argument, NULL, 'C'},
	{"tls-key", required_argument, NULL, 'K'},
	{"allow-host", required_argument, NULL, 'H'},
	{"allow-origin", required_argument, NULL, 'O'},
	{"pool-size", required_argument, NULL, 's'},
	{"client-timeout", required_argument, NULL, 't'},
	{"format", required_argument, NULL, 'f'},
	{"include", required_argument, NULL, 'i'},
	{"exclude", required_argument, NULL, 'x'},
	{"output", required_argument, NULL, 'o'},
	{"html", required_argument, NULL, 'm'},
	{"csv", required_argument, NULL, 'c'},
	{"all", no_argument, NULL, 'A'},
	{"show", required_argument, NULL, 'S'},
	{"approve", required_argument, NULL, 'Y'},
	{"digest", required_argument, NULL, 'd'},
	{"reject", required_argument, NULL, 'N'},
	{"reason", required_argument, NULL, 'r'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},
	{0},
};

static const struct Command
{
	const char *name;
	int (*run)(void);
	const char *letters; /* of its options */
} commands[] = {
	{"mcp", run_mcp, "ba"},			  {"serve", run_serve, "balpCKHOst"},
	{"model", run_model, "fixo"},	  {"report", run_report, "mc"},
	{"drafts", run_drafts, "ASYdNr"},
};

/* getopt_long() has named the problem if "problem" is NULL. */
static void __attribute__((noreturn))
wrong_usage(const char *problem, const char *word)
{
	if (problem != NULL)
		say("%s%s", problem, word);
	fputs("Try \"" PROGRAM " --help\".\n", stderr);
	exit(EXIT_USAGE);
}

static int
number_between(int least, int most)
{
	char *end;
	long number = strtol(optarg, &end, 10);

	if (end == optarg || *end != '\0' || number < least || number > most)
	{
		say("\"%s\" is not a number from %d to %d", optarg, least, most);
		wrong_usage(NULL, NULL);
	}
	return (int) number;
}

static void
add_name(Names *list)
{
	if (list->count == MAX_ALLOWED_NAMES)
		wrong_usage("too many names are allowed, at ", optarg);
	list->names[list->count++] = optarg;
}

static void
set_option(int letter)
{
	const struct
	{
		int letter;
		const char **value;
	} texts[] = {{'l', &options.listen},  {'C', &options.tls_cert},
				 {'K', &options.tls_key}, {'f', &options.format},
				 {'i', &options.include}, {'x', &options.exclude},
				 {'o', &options.output},  {'m', &options.html},
				 {'c', &options.csv},	  {'S', &options.show},
				 {'Y', &options.approve}, {'d', &options.digest},
				 {'N', &options.reject},  {'r', &options.reason}};

	for (size_t i = 0; i < lengthof(texts); i++)
		if (texts[i].letter == letter)
			*texts[i].value = optarg;

	if (letter == 'a')
		options.all_tools = true;
	else if (letter == 'A')
		options.all_drafts = true;
	else if (strchr("SYN", letter))
		number_between(1, INT_MAX);
	else if (letter == 'b')
		options.max_bytes = number_between(1024, 256 * 1024 * 1024);
	else if (letter == 'p')
		options.port = number_between(0, 65535);
	else if (letter == 's')
		options.pool_size = number_between(1, MAX_POOL_SIZE);
	else if (letter == 't')
		options.client_timeout = number_between(1, 3600);
	else if (letter == 'H' || letter == 'O')
		add_name(letter == 'H' ? &options.hosts : &options.origins);
}

static const struct Command *
read_command_line(int argc, char **argv)
{
	const struct Command *command = NULL;
	int letter;
	int index;

	for (size_t i = 0; i < lengthof(commands); i++)
		if (argc > 1 && is_equal(argv[1], commands[i].name))
			command = &commands[i];

	while ((letter = getopt_long(argc, argv, "hV", long_options, &index)) !=
		   -1)
	{
		if (letter == 'h' || letter == 'V')
		{
			fputs(letter == 'h' ? help : PROGRAM " " VERSION "\n", stdout);
			close_output(stdout, NULL);
			exit(EXIT_SUCCESS);
		}
		if (letter == '?')
			wrong_usage(NULL, NULL);
		if (command != NULL && strchr(command->letters, letter) == NULL)
			wrong_usage("this command does not take --",
						long_options[index].name);
		set_option(letter);
	}

	if (command == NULL)
		wrong_usage(argc > 1 ? "the first word must be a command, not "
							 : "a command is missing",
					argc > 1 ? argv[1] : "");
	if (optind + 2 < argc)
		wrong_usage("one argument too many: ", argv[optind + 2]);
	if ((options.tls_cert == NULL) != (options.tls_key == NULL))
		wrong_usage("--tls-cert and --tls-key go together", "");
	if ((options.approve == NULL) != (options.digest == NULL))
		wrong_usage("--approve and --digest go together", "");
	if ((options.reject == NULL) != (options.reason == NULL))
		wrong_usage("--reject and --reason go together", "");
	if (options.all_drafts + !!options.show + !!options.approve +
			!!options.reject >
		1)
		wrong_usage("give only one of --all, --show, --approve and --reject",
					"");
	if (is_equal(options.html, options.csv))
		wrong_usage("--html and --csv cannot both write to ", options.csv);
	options.database = argv[optind + 1];
	return command;
}

int
main(int argc, char **argv)
{
	if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
		die("the locale C.UTF-8 is missing");
	signal(SIGPIPE, SIG_IGN);
	cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
	return read_command_line(argc, argv)->run();
}
