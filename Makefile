# ai_gateway: built with PGXS.  PG_CONFIG selects the PostgreSQL installation.

EXTENSION = ai_gateway
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

C_FILES := $(sort $(shell find src -name '*.[ch]'))
PROGRAM_FILES = $(filter src/program/%,$(C_FILES))
PROGRAM_PAGES := $(shell find src/program -name '*.html' -o -name '*.css' -o -name '*.js' -o -name '*.svg')
PROGRAM_SOURCES = $(filter %.c,$(PROGRAM_FILES))
LIBRARY_FILES = $(filter-out $(PROGRAM_FILES),$(C_FILES))

MODULE_big = ai_gateway
OBJS = $(patsubst %.c,%.o,$(filter %.c,$(LIBRARY_FILES)))
HEADER_FILES = $(filter %.h,$(LIBRARY_FILES))
PG_CPPFLAGS = -Isrc -I$(libpq_srcdir) -DAIG_VERSION='"$(EXTVERSION)"'

# A standby sends its journal to the primary.
SHLIB_LINK_INTERNAL = $(libpq)

# One of the ways in which the ERP hashes passwords.
SHLIB_LINK = -largon2

# For pseudonyms and the audit's MACs.  Its headers come with those of libpq.
SHLIB_LINK += -lcrypto

# The install script, and one that updates to it from each earlier release.
include src/schema/files.mk
RELEASES := $(filter-out $(EXTVERSION),$(shell ls releases | sort -V))
DATA_built = build/$(EXTENSION)--$(EXTVERSION).sql $(RELEASES:%=build/$(EXTENSION)--%--$(EXTVERSION).sql)
DATA = $(foreach release,$(RELEASES),releases/$(release)/$(EXTENSION)--$(release).sql)

SCRIPTS_built = build/ai-gateway

REGRESS = setup $(filter-out setup,$(basename $(notdir $(sort $(wildcard sql/*.sql)))))

EXTRA_CLEAN = build

# Gateway calls run with jit off, so bitcode would never be used.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(HEADER_FILES)

src/version.o: $(EXTENSION).control

sql_files = $(1:%=src/schema/%.sql)
STEPS := $(shell ls src/schema/updates/*.sql | sort -V)

build/$(EXTENSION)--$(EXTVERSION).sql: $(call sql_files,script/roles $(TABLES:%=tables/%) $(CODE) script/installed)
	mkdir -p $(@D)
	cat $^ >$@

# The steps from the old release on, and then the code.
build/$(EXTENSION)--%--$(EXTVERSION).sql: $(STEPS) $(call sql_files,script/roles script/set_aside $(CODE) script/drop_old)
	mkdir -p $(@D)
	cat $(call sql_files,script/roles) $$(printf '%s\n' $(STEPS) | sed -n '\|/$*--|,$$p') \
		$(call sql_files,script/set_aside $(CODE) script/drop_old) >$@

# Chart.js 3 is built into the program; Debian has it in libjs-chart.js.
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js

# The program is a client, so none of the server's flags are for it.
PROGRAM_LIBRARIES = libpq libcjson libmicrohttpd libcurl jose gnutls
PROGRAM_CPPFLAGS = -Isrc -D_GNU_SOURCE -DVERSION='"$(EXTVERSION)"' -DCHART_JS='"$(CHART_JS)"' \
	$(shell pkg-config --cflags $(PROGRAM_LIBRARIES))
PROGRAM_CFLAGS ?= -O2 -g -Wall -fstack-protector-strong -D_FORTIFY_SOURCE=2

# The program describes the tools in openapi.json even to a client that cannot log in to ask for them.
build/declared_tools.json: src/program/http/declared_tools.pl build/$(EXTENSION)--$(EXTVERSION).sql
	perl $^ >$@.new
	mv $@.new $@

build/program/%.o: src/program/%.c $(filter %.h,$(PROGRAM_FILES)) $(PROGRAM_PAGES) $(CHART_JS) build/declared_tools.json $(EXTENSION).control
	mkdir -p $(@D)
	$(CC) $(PROGRAM_CPPFLAGS) $(PROGRAM_CFLAGS) $(COPT) -pthread -c -o $@ $<

build/ai-gateway: $(PROGRAM_SOURCES:src/%.c=build/%.o)
	$(CC) $(PROGRAM_CFLAGS) $(COPT) -pthread -o $@ $^ $(shell pkg-config --libs $(PROGRAM_LIBRARIES)) -lm

# BENCH passes options, as in BENCH='--rounds 3 queries'.
.PHONY: bench
bench:
	PG_CONFIG=$(PG_CONFIG) test/bench/run $(BENCH)

include packaging/packages.mk
