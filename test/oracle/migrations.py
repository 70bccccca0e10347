"""Migrations that change no answer, and that commit while a call waits for them."""

import concurrent.futures

from erp import Connection

RULE_TABLES = """ad_client ad_column ad_column_access ad_infowindow_access ad_org
    ad_private_access ad_process_access ad_record_access ad_role ad_role_included
    ad_role_orgaccess ad_sysconfig ad_table ad_table_access ad_tablevalrule ad_treenode
    ad_user ad_user_orgaccess ad_user_roles ad_user_substitute""".split()

SCRIPTS = [
    "ALTER TABLE {0} ADD added float8 DEFAULT random(); ALTER TABLE {0} DROP added",
    """CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE {0};
       TRUNCATE {0}; INSERT INTO {0} TABLE kept""",
]


class Migrator(Connection):
    def ask_during(self, script, gateway, call):
        """Commits once the call waits for the script, or has ended without."""
        self.run(f"BEGIN; {script}")
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            answer = pool.submit(gateway.ask, call)
            try:
                while not (answer.done() or self._blocks(gateway)):
                    concurrent.futures.wait([answer], timeout=0.002)
            finally:
                self.run("COMMIT")
            return answer.result()

    def _blocks(self, other):
        return self.value(
            "SELECT pg_backend_pid() = ANY (pg_blocking_pids(%s))",
            other.connection.info.backend_pid,
        )
