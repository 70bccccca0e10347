/*
 * main.c
 *		The command line.
 *
 * A command is a row of "commands", and an option a row of "flags".  Each also
 * has its line in "help".
 */
#include <getopt.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <sys/param.h>

#include "program/program.h"

Options options = {.max_bytes = 60000,
				   .listen = "127.0.0.1",
				   .port = 8089,
				   .pool_size = 20,
				   .client_timeout = 30};

static const char help[] =
	"Usage: " PROGRAM " COMMAND [OPTION]... [CONNECTION]\n"
	"Lets an AI read an iDempiere database, through the extension ai_gateway.\n"
	"\n"
	"CONNECTION is a libpq connection string or URI; the PG* variables serve too.\n"
	"\n"
	"mcp: MCP on stdin and stdout, as the agent that connects\n"
	"  --max-bytes N        limit on a tool's result (60000)\n"
	"  --all-tools          also list the tools that are meant for applications\n"
	"  --url URL            pass calls on to a portal, as the person whose token is\n"
	"                       in AI_GATEWAY_TOKEN; it needs no CONNECTION\n"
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
	"  --public-url URL     let people sign in at this address; connect as a portal\n"
	"  --oidc-issuer URL    the company's provider, with --oidc-client-id ID\n"
	"  --oidc-client-secret-file FILE   or set AI_GATEWAY_OIDC_CLIENT_SECRET\n"
	"  --allow-client-domain NAME       where clients' documents may be; may be repeated\n"
	"  --trust-proxy ADDRESS            whose X-Forwarded-For to read; may be repeated\n"
	"\n"
	"model: the model of the tables that the agent may read\n"
	"  --format FORMAT      json, edmx, openapi or etags (json)\n"
	"  --include PATTERNS   only these tables, as in 'C_*,M_Product'\n"
	"  --exclude PATTERNS   not these\n"
	"  --output FILE        in place of stdout\n"
	"\n"
	"export: all the rows of a query or a figure, as CSV\n"
	"  --sql TEXT           the query\n"
	"  --tool NAME          or a tool, such as ai_measure\n"
	"  --arguments JSON     the tool's, or the query's params, role_id and purpose\n"
	"  --output FILE        in place of stdout\n"
	"  --url URL            as for mcp\n"
	"\n"
	"report: a summary of the audit, for an auditor or an administrator\n"
	"  --html FILE          as one page\n"
	"  --csv FILE           every call; a FILE of - is stdout\n"
	"\n"
	"audit: the audit's rows in the order of its chain, for an auditor\n"
	"  --format jsonl       a line of JSON for each; the only format\n"
	"  --after CURSOR       only the rows after the line that had this cursor\n"
	"  --follow             wait for more, and connect again when need be\n"
	"\n"
	"drafts: list the pending drafts, for an approver or an administrator\n"
	"  --all                      and the others too\n"
	"  --show ID                  one draft in full, with its digest\n"
	"  --approve ID --digest HEX  write it to the ERP's import table\n"
	"  --reject ID --reason TEXT\n"
	"\n"
	"config export | diff FILE | apply FILE: the configuration, for an administrator\n"
	"  --output FILE        export: in place of stdout\n"
	"  --prune              diff, apply: remove the entries that FILE lacks\n"
	"  --check              diff: exit with 5 if anything differs\n"
	"\n"
	"  --help, --version\n"
	"\n"
	"Exit status: 0 on success, 1 on failure, 2 for wrong usage, 3 if the audit's\n"
	"chain is broken, 4 if the audit cannot go on from the cursor, 5 if --check\n"
	"finds a difference.\n";

static const struct Command
{
	const char *name;
	int (*run)(void);
} commands[] = {
	{"mcp", run_mcp},		{"serve", run_serve},	{"model", run_model},
	{"report", run_report}, {"drafts", run_drafts}, {"export", run_export},
	{"audit", run_audit},	{"config", run_config},
};

/* An option sets whichever of is_on, text, number and names it has. */
typedef struct Flag
{
	const char *name;
	const char *commands; /* that take it, with blanks between */
	bool *is_on;
	const char **text;
	int *number;
	Names *names;
	int least; /* if "most" is not 0, the value is a number in this range */
	int most;
	const char *needs; /* an option that must be given too */
} Flag;

static const Flag flags[] = {
	{"max-bytes", "mcp serve", .number = &options.max_bytes, .least = 1024,
	 .most = 256 * 1024 * 1024},
	{"all-tools", "mcp serve", .is_on = &options.all_tools},
	{"url", "mcp export", .text = &options.url},

	{"listen", "serve", .text = &options.listen},
	{"port", "serve", .number = &options.port, .most = 65535},
	{"tls-cert", "serve", .text = &options.tls_cert, .needs = "tls-key"},
	{"tls-key", "serve", .text = &options.tls_key, .needs = "tls-cert"},
	{"allow-host", "serve", .names = &options.hosts},
	{"allow-origin", "serve", .names = &options.origins},
	{"pool-size", "serve", .number = &options.pool_size, .least = 1,
	 .most = MAX_POOL_SIZE},
	{"client-timeout", "serve", .number = &options.client_timeout, .least = 1,
	 .most = 3600},
	{"trust-proxy", "serve", .names = &options.proxies},
	{"public-url", "serve", .text = &options.public_url},
	{"oidc-issuer", "serve", .text = &options.oidc_issuer,
	 .needs = "oidc-client-id"},
	{"oidc-client-id", "serve", .text = &options.oidc_client_id,
	 .needs = "oidc-issuer"},
	{"oidc-client-secret-file", "serve",
	 .text = &options.oidc_client_secret_file, .needs = "oidc-issuer"},
	{"allow-client-domain", "serve", .names = &options.client_domains,
	 .needs = "public-url"},

	{"format", "model audit", .text = &options.format},
	{"include", "model", .text = &options.include},
	{"exclude", "model", .text = &options.exclude},
	{"output", "model export config", .text = &options.output},

	{"sql", "export", .text = &options.sql},
	{"tool", "export", .text = &options.tool},
	{"arguments", "export", .text = &options.arguments},

	{"html", "report", .text = &options.html},
	{"csv", "report", .text = &options.csv},

	{"after", "audit", .text = &options.after},
	{"follow", "audit", .is_on = &options.follow},

	{"prune", "config", .is_on = &options.prune},
	{"check", "config", .is_on = &options.check},

	{"all", "drafts", .is_on = &options.all_drafts},
	{"show", "drafts", .text = &options.show, .least = 1, .most = INT_MAX},
	{"approve", "drafts", .text = &options.approve, .least = 1,
	 .most = INT_MAX, .needs = "digest"},
	{"digest", "drafts", .text = &options.digest, .needs = "approve"},
	{"reject", "drafts", .text = &options.reject, .least = 1, .most = INT_MAX,
	 .needs = "reason"},
	{"reason", "drafts", .text = &options.reason, .needs = "reject"},
};

/* For a row of "flags", getopt_long() returns its index plus this. */
#define FIRST_FLAG 256

static bool is_given[lengthof(flags)];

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

static bool
has_word(const char *words, const char *word)
{
	while (*words != '\0')
	{
		size_t length = strcspn(words, " ");

		if (length == strlen(word) && starts_with(words, word))
			return true;
		words += length + strspn(words + length, " ");
	}
	return false;
}

static void
set_option(const Flag *flag)
{
	int number = flag->most ? number_between(flag->least, flag->most) : 0;

	is_given[flag - flags] = true;
	if (flag->is_on != NULL)
		*flag->is_on = true;
	else if (flag->text != NULL)
		*flag->text = optarg;
	else if (flag->number != NULL)
		*flag->number = number;
	else
		add_name(flag->names);
}

static void
read_options(int argc, char **argv, const struct Command *command)
{
	struct option known[lengthof(flags) + 3] = {
		[lengthof(flags)] = {"help", no_argument, NULL, 'h'},
		{"version", no_argument, NULL, 'V'}};
	int found;

	for (int i = 0; i < (int) lengthof(flags); i++)
		known[i] = (struct option){
			flags[i].name, flags[i].is_on ? no_argument : required_argument,
			NULL, FIRST_FLAG + i};

	while ((found = getopt_long(argc, argv, "hV", known, NULL)) != -1)
	{
		const Flag *flag;

		if (found == 'h' || found == 'V')
		{
			fputs(found == 'h' ? help : PROGRAM " " VERSION "\n", stdout);
			close_output(stdout, NULL);
			exit(EXIT_SUCCESS);
		}
		if (found < FIRST_FLAG)
			wrong_usage(NULL, NULL);
		flag = &flags[found - FIRST_FLAG];
		if (command != NULL && !has_word(flag->commands, command->name))
			wrong_usage("this command does not take --", flag->name);
		set_option(flag);
	}
}

static void
check_needs(void)
{
	for (size_t i = 0; i < lengthof(flags); i++)
		for (size_t j = 0; j < lengthof(flags); j++)
			if (is_given[i] && !is_given[j] &&
				is_equal(flags[i].needs, flags[j].name))
			{
				if (is_equal(flags[j].needs, flags[i].name))
					say("--%s and --%s go together", flags[MIN(i, j)].name,
						flags[MAX(i, j)].name);
				else
					say("--%s needs --%s", flags[i].name, flags[j].name);
				wrong_usage(NULL, NULL);
			}
}

/* Returns how many of the words it took. */
static int
read_config_words(char **words)
{
	bool exports = is_equal(words[0], "export");
	bool compares = is_equal(words[0], "diff");

	options.action = words[0];
	if (!exports && !compares && !is_equal(options.action, "apply"))
		wrong_usage("config needs export, diff FILE or apply FILE", "");
	if (exports ? options.prune : options.output != NULL)
		wrong_usage(exports ? "--prune is not for config "
							: "--output is not for config ",
					options.action);
	if (options.check && !compares)
		wrong_usage("--check is not for config ", options.action);
	if (exports)
		return 1;
	options.file = words[1];
	if (options.file == NULL)
		wrong_usage("a FILE must follow config ", options.action);
	return 2;
}

static const struct Command *
read_command_line(int argc, char **argv)
{
	const struct Command *command = NULL;

	for (size_t i = 0; i < lengthof(commands); i++)
		if (argc > 1 && is_equal(argv[1], commands[i].name))
			command = &commands[i];
	read_options(argc, argv, command);

	if (command == NULL)
		wrong_usage(argc > 1 ? "the first word must be a command, not "
							 : "a command is missing",
					argc > 1 ? argv[1] : "");
	if (command->run == run_config)
		optind += read_config_words(argv + optind + 1);
	if (optind + 2 < argc)
		wrong_usage("one argument too many: ", argv[optind + 2]);
	check_needs();
	if (options.oidc_issuer != NULL && options.public_url == NULL)
		wrong_usage("--oidc-issuer needs --public-url", "");
	if (options.all_drafts + !!options.show + !!options.approve +
			!!options.reject >
		1)
		wrong_usage("give only one of --all, --show, --approve and --reject",
					"");
	if (command->run == run_export && !options.sql == !options.tool)
		wrong_usage("give either --sql or --tool", "");
	if (command->run == run_audit && options.format != NULL &&
		strcasecmp(options.format, "jsonl") != 0)
		wrong_usage("the audit's only format is jsonl, not ", options.format);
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
