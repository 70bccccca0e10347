"""The properties.  A round tests one caller, and follows from its seed alone."""

import collections
import contextlib
import random

from answers import Gateway
from erp import BUSINESS, CLOSED, TABLES, VIEWS
from migrations import RULE_TABLES, SCRIPTS, Migrator
from queries import Generator
from roles import Caller
from searches import Search
from tap import Failure, require

NO_INDEX = "enable_indexscan=off enable_indexonlyscan=off"
PLANNERS = {
    "the default plans": "",
    "sequential scans": f"{NO_INDEX} enable_bitmapscan=off",
    "index scans": "enable_seqscan=off enable_bitmapscan=off",
    "bitmap scans": f"{NO_INDEX} enable_seqscan=off",
    "nested loops": "enable_hashjoin=off enable_mergejoin=off enable_seqscan=off",
    "hash joins": "enable_nestloop=off enable_mergejoin=off",
    "merge joins": "enable_nestloop=off enable_hashjoin=off enable_hashagg=off",
    "parallel workers": """parallel_setup_cost=0 parallel_tuple_cost=0
        min_parallel_table_scan_size=0 min_parallel_index_scan_size=0
        parallel_leader_participation=off max_parallel_workers_per_gather=1
        enable_partitionwise_join=on enable_partitionwise_aggregate=on""",
}

# RV_OpenItem calls functions that read hidden rows, which is a stated exception.
SEALED = [name for name in TABLES + VIEWS if name != "rv_openitem"]

RULE_CHANGES = 3
CONSTANTS = 3
OLD_CASES = 35
MIGRATED_QUERIES = 20
SEARCHES = 3
REWARNED_CASES = 30


def differences(expected, got):
    if not expected.status == got.status == "Success":
        return f"expected {expected}\ngot {got}"
    wanted, found = map(collections.Counter, (expected.content, got.content))
    return (
        f"expected {len(expected.content)} rows, got {len(got.content)}\n"
        f"missing {list(wanted - found)[:2]}\nsurplus {list(found - wanted)[:2]}"
    )


class Properties:
    def __init__(self, erp, copy, queries):
        """queries is how many to generate for each state of a caller's rules."""
        self.queries = queries
        self.erp = erp
        self.copy = copy
        self.outcomes = collections.Counter()
        self.warned = 0
        self.distinct = set()

    def equality(self, seed, kind=Caller):
        """Queries come again, with other constants and under changed rules."""
        rng = random.Random(seed)
        caller = kind(self.erp, rng)
        generator = Generator(self.copy, rng, traps=0.15)
        cases = []
        with contextlib.closing(Gateway(caller)) as gateway:
            for change in [None] + rng.sample(caller.kinds, RULE_CHANGES):
                censuses = [generator.census(name) for name in SEALED + CLOSED]
                rng.shuffle(censuses)
                self._compare_across(change, gateway, censuses)
                queries = [generator.query() for _ in range(self.queries)]
                queries += [generator.probe(rng.choice(VIEWS))]
                queries += [Search(rng) for _ in range(min(SEARCHES, self.queries))]

                cases = cases[-OLD_CASES:]
                for query in queries:
                    cases += [(query, rng.getrandbits(32)) for _ in range(CONSTANTS)]
                stride = len(cases) // REWARNED_CASES + 1
                for number, (query, constants) in enumerate(cases):
                    call = query.call(constants, self.copy)
                    _, rest = self._compare(gateway, call)
                    if number % stride == 0:
                        self._compare_warnings(gateway, call, rest)

    def no_leak(self, seed, planner, kind=Caller):
        rng = random.Random(seed)
        caller = kind(self.erp, rng)
        generator = Generator(self.copy, rng, traps=0.55, relations=SEALED)
        self.copy.build()
        digests = self._digests()
        queries = [generator.query() for _ in range(self.queries * 2)]
        queries += [
            generator.probe(name) for name in SEALED + SEALED[len(TABLES) :] * 3
        ]
        queries += [Search(rng) for _ in range(SEARCHES * 2)]
        calls = [query.call(rng.getrandbits(32), self.copy) for query in queries]
        with contextlib.closing(Gateway(caller, PLANNERS[planner])) as gateway:
            before = [self._compare(gateway, call) for call in calls]
            try:
                self.erp.run("CALL oracle.tamper(%s, %s)", BUSINESS, rng.random())
                caller.sign_in()  # a changed password has ended the last sign-in
                self.copy.build()
                changed = [table for table, _ in digests - self._digests()]
                require(not changed, f"the test changed visible data of {changed}")
                for call, (expected, rest) in zip(calls, before):
                    got, new_rest = gateway.ask(call)
                    if got != expected:
                        self._fail(call, "leak: " + differences(expected, got))
                    if new_rest != rest:
                        self._fail(call, f"leak: before {rest}\nafter {new_rest}")
            finally:
                self.erp.run("CALL oracle.restore(%s)", BUSINESS)

    def migration(self, seed):
        """Each call waits while a table that it may need is written anew."""
        rng = random.Random(seed)
        caller = Caller(self.erp, rng)
        generator = Generator(self.copy, rng, traps=0)
        self.copy.build()
        cases = [(generator.census(rng.choice(SEALED)), name) for name in RULE_TABLES]
        cases += [(generator.query(), None) for _ in range(MIGRATED_QUERIES)]
        with (
            contextlib.closing(Gateway(caller)) as gateway,
            contextlib.closing(Migrator(self.erp.dbname)) as migrator,
        ):
            for query, table in cases:
                call = query.call(rng.getrandbits(32), self.copy)
                table = table or rng.choice(self._tables_of(call) or RULE_TABLES)
                script = rng.choice(SCRIPTS).format(table)
                self.judge(call, *migrator.ask_during(script, gateway, call))
                self._compare(gateway, call)

    def _relations_of(self, call):
        bases = (self.erp.bases[name] for name in call.relations)
        return set(call.relations).union(*bases)

    def _tables_of(self, call):
        return sorted(self._relations_of(call).intersection(TABLES))

    def _compare_across(self, change, gateway, queries):
        """Building the copy empties the gateway's caches, so it comes last."""
        calls = [query.call(0, self.copy) for query in queries]
        if change:
            for call in calls:
                gateway.ask(call)
            change()
        answers = [gateway.ask(call) for call in calls]
        self.copy.build()
        for call, answer in zip(calls, answers):
            self.judge(call, *answer)

    def _digests(self):
        return set(self.erp.rows("SELECT * FROM oracle.digests()"))

    def _compare(self, gateway, call):
        return self.judge(call, *gateway.ask(call))

    def _compare_warnings(self, gateway, call, rest):
        """Those kept with a plan are what the query would get as a new one."""
        if call.tool or rest["status"] != "Success":
            return
        comment = "x" * (self.outcomes.total() % 100)
        _, fresh = gateway.ask(call._replace(sql=f"/* {comment} */ {call.sql}"))
        if fresh.get("warnings") != rest.get("warnings"):
            self._fail(call, f"warnings: kept {rest}\nanew {fresh}")

    def judge(self, call, got, rest):
        expected = self.copy.answer(call)
        if got != expected:
            self._fail(call, f"{differences(expected, got)}\n{rest.get('error', '')}")
        if "count" in rest and rest["count"] != len(got.content):
            self._fail(call, f"the count is {rest['count']}")
        empty = got.status == "Success" and not got.content
        self.distinct.add(hash((self.copy.builds, call.plain)))
        self.warned += "warnings" in rest
        self.outcomes["Empty" if empty else got.status] += 1
        return got, rest

    def _fail(self, call, explanation):
        rules = self.erp.column(
            """SELECT format('%%s: readable %%s, masked %%s, where %%s',
                             name, readable, masked, condition)
               FROM oracle.subject WHERE name = ANY (%s) ORDER BY name""",
            list(self._relations_of(call)),
        )
        sql = [call.sql[at : at + 500] for at in range(0, len(call.sql), 500)]
        raise Failure("\n".join([explanation, *sql, f"params {call.params}", *rules]))
