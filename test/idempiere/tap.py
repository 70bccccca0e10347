"""Results in the Test Anything Protocol."""

import traceback


class Failure(Exception):
    """A check did not hold.  The message says how."""


def require(condition, message):
    if not condition:
        raise Failure(message)


class Tap:
    def __init__(self):
        self.count = 0
        self.failed = 0
        self.prefix = ""

    def check(self, name, function, *arguments):
        """Runs one check.  Text that it returns is added to the name."""
        try:
            remark = function(*arguments)
        except Failure as failure:
            self._fail(name, str(failure))
        except Exception:
            self._fail(name, traceback.format_exc())
        else:
            self._report("ok", f"{name}: {remark}" if remark else name)

    def skip(self, name, reason):
        self._report("ok", f"{name} # SKIP {reason}")

    def finish(self):
        """Prints the plan, and returns the exit status."""
        print(f"1..{self.count}")
        print(f"# {self.failed} of {self.count} failed")
        return 1 if self.failed else 0

    def _fail(self, name, explanation):
        self.failed += 1
        self._report("not ok", name)
        for line in explanation.splitlines():
            print(f"#   {line[:600]}", flush=True)

    def _report(self, verdict, name):
        self.count += 1
        print(f"{verdict} {self.count} - {self.prefix}{name}", flush=True)
