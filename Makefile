# ai_gateway: built with PGXS.  PG_CONFIG selects the PostgreSQL installation.

EXTENSION = ai_gateway
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

C_FILES := $(sort $(shell find src -name '*.[ch]'))
PROGRAM_FILES = $(filter src/program/%,$(C_FILES))
PROGRAM_SOURCES = $(filter %.c,$(PROGRAM_FILES))
LIBRARY_FILES = $(filter-out $(PROGRAM_FILES),$(C_FILES))

MODULE_big = ai_gateway
OBJS = $(patsubst %.c,%.o,$(filter %.c,$(LIBRARY_FILES)))
HEADER_FILES = $(filter %.h,$(LIBRARY_FILES))
PG_CPPFLAGS = -Isrc -I$(libpq_srcdir)

# A standby sends its journal to the primary.
SHLIB_LINK_INTERNAL = $(libpq)

# The install script is these topics, joined in this order.
TOOLS = secure_query sessions whoami vocabulary list_tables describe_table \
	windows export export_formats search_records record_context \
	window_context charts reports published catalogue
DRAFTS = kinds draft grants check tools approve
SCHEMA = roles costly internal errors installation agents rules audit \
	audit_reports erp access model stored_sql $(TOOLS:%=tools/%) role_tables \
	logins agent_settings manage_agents people amend_rules inspect checkup \
	$(DRAFTS:%=drafts/%) privileges
DATA_built = build/$(EXTENSION)--$(EXTVERSION).sql

# Earlier releases, and the steps from each to the next.
DATA = $(filter-out releases/$(EXTVERSION)/%,$(wildcard releases/$(EXTENSION)--*.sql releases/*/$(EXTENSION)--*.sql))

SCRIPTS_built = build/ai-gateway

REGRESS = setup $(filter-out setup,$(basename $(notdir $(sort $(wildcard sql/*.sql)))))

EXTRA_CLEAN = build

# Gateway calls run with jit off, so bitcode would never be used.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(HEADER_FILES)

$(DATA_built): $(SCHEMA:%=src/schema/%.sql)
	mkdir -p $(@D)
	cat $^ >$@

# The program is a client, so none of the server's flags are for it.
PROGRAM_CPPFLAGS = -Isrc -D_GNU_SOURCE -DVERSION='"$(EXTVERSION)"' $(shell pkg-config --cflags libpq)
PROGRAM_CFLAGS ?= -O2 -g -Wall -fstack-protector-strong -D_FORTIFY_SOURCE=2

build/ai-gateway: $(PROGRAM_FILES) $(EXTENSION).control
	mkdir -p $(@D)
	$(CC) $(PROGRAM_CPPFLAGS) $(PROGRAM_CFLAGS) $(COPT) -pthread -o $@ $(PROGRAM_SOURCES) \
		$(shell pkg-config --libs libpq libcjson libmicrohttpd) -lm

# BENCH passes options, as in BENCH='--rounds 3 queries'.
.PHONY: bench
bench:
	PG_CONFIG=$(PG_CONFIG) test/bench/run $(BENCH)

include packaging/packages.mk
