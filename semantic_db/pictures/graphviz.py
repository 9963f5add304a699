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
    from subprocess import PIPE, Popen, TimeoutExpired

    kind = {".svg": ["-Tsvg"], ".png": ["-Tpng", "-Gdpi=120"]}[extension]
    try:
        process = Popen(["dot", *kind, *options], stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except FileNotFoundError:
        raise EvaluationError(_MISSING) from None
    except OSError as failure:
        raise EvaluationError(f"cannot run Graphviz's dot: {failure.strerror}") from None
    with process:
        try:
            picture, complaints = process.communicate(dot.encode(), PATIENCE_SECONDS)
        except TimeoutExpired:
            raise EvaluationError(
                f"Graphviz was stopped after {PATIENCE_SECONDS} seconds; draw fewer kets"
            ) from None
        finally:
            # After a Ctrl-C, `subprocess.run` would not wait for the program to be gone.
            process.kill()
            process.wait()
    if process.returncode or not picture:
        cause = complaints.decode(errors="replace").strip().partition("\n")[0]
        raise EvaluationError(f"Graphviz failed: {cause or f'exit status {process.returncode}'}")
    return picture
