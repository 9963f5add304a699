"""Running Graphviz."""

from semantic_db.errors import EvaluationError

PATIENCE_SECONDS = 30
FONT = "Helvetica,Arial,sans-serif"

_MISSING = (
    "this picture needs Graphviz, and its dot program was not found; install it with "
    "'apt install graphviz', 'brew install graphviz' or 'winget install graphviz'"
)


def render(dot: str, extension: str, *options: str) -> bytes:
    """The `.svg` or `.png` picture that some DOT text describes."""
    import subprocess

    kind = {".svg": ["-Tsvg"], ".png": ["-Tpng", "-Gdpi=120"]}[extension]
    try:
        # This also ends the program on a time-out or a Ctrl-C.
        done = subprocess.run(
            ["dot", *kind, *options],
            input=dot.encode(),
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
    except FileNotFoundError:
        raise EvaluationError(_MISSING) from None
    except OSError as failure:
        raise EvaluationError(f"cannot run Graphviz's dot: {failure.strerror}") from None
    except subprocess.TimeoutExpired:
        raise EvaluationError(
            f"Graphviz was stopped after {PATIENCE_SECONDS} seconds; draw fewer kets"
        ) from None
    if done.returncode or not done.stdout:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise EvaluationError(f"Graphviz failed: {cause or f'exit status {done.returncode}'}")
    return done.stdout
