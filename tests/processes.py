"""Starting `sdb` as a user would."""

import subprocess
import sys

SDB = [sys.executable, "-m", "semantic_db"]
PATIENCE = 60

# `down |N>` nests N calls. `toil |x>` prints `ready` and then works for hours.
RULES = """
down |0> => |bottom>
down |*> #=> down minus[1] |_self>
inner |*> #=> how-many range(|1>, |1000>)
middle |*> #=> inner range(|1>, |1000>)
outer |*> #=> middle range(|1>, |1000>)
toil |*> #=> outer (print |ready> + range(|1>, |1000>))
sink |0> #=> toil |x>
sink |*> #=> sink minus[1] |_self>
"""


def sdb(*arguments, stdin="", limits=None, command=SDB, **options):
    """Run to the end. `limits` maps names such as `RLIMIT_AS` to their values."""

    def restrict():
        import resource

        for name, value in limits.items():
            resource.setrlimit(getattr(resource, name), (value, value))

    done = subprocess.run(
        [*command, *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=PATIENCE,
        preexec_fn=restrict if limits else None,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def outcome(done):
    return done.returncode, done.stdout, done.stderr
