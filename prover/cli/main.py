"""The entry point: finds the subcommands, and turns every failure into one line and an exit code."""

import importlib
import os
import pkgutil
import sys
import traceback
import warnings

import prover.cli
from prover import budget
from prover.cli.app import app, tell
from prover.model.errors import InputError

# Each module adds its commands to `app`, and imports what they need only when one is run.
for module in pkgutil.iter_modules(prover.cli.__path__):
    if module.name != "main":
        importlib.import_module(f"prover.cli.{module.name}")
ORDER = "check list build fuzz recheck report errata reproduce run explain convert compile equiv holds robust floats"
for command in app.registered_commands:
    if command.callback is not None:
        command.name = command.name or command.callback.__name__
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]  # whole, not cut at a margin
app.registered_commands.sort(key=lambda command: ORDER.find(command.name or ""))


def _dispatch() -> None:
    try:
        app(prog_name="prover")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None  # Typer would exit with 1, which means `refuted`
        sys.stdout.flush()
        raise


def main() -> None:
    from prover.report.progress import progress_bar

    budget.sweep_rarely()
    warnings.showwarning = lambda message, *where, **more: tell(f"note: {message}")
    try:
        with progress_bar():
            _dispatch()
    except BrokenPipeError:
        os._exit(141)  # as a shell reports a closed pipe; nothing is left that could be flushed
    except InputError as error:
        # A message may quote a file, whose control characters must not reach the terminal.
        tell("error: " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(error)))
        sys.exit(2)
    except OSError as error:
        tell(f"error: {error.filename or 'input or output failed'}: {error.strerror or error}")
        os._exit(2)
    except MemoryError:
        tell("error: out of memory")
        sys.exit(3)
    except Exception:
        tell(f"{traceback.format_exc()}internal error: this is a fault in prover, and no verdict")
        sys.exit(4)
