"""Runs the command as a person sees it."""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest

from .programs import COMMAND, launched


def on_terminal(box, *arguments, columns, env=None):
    """What the command writes to a terminal of this width."""
    if COMMAND.suffix == ".exe":
        pytest.skip("Wine draws a console of its own on a terminal")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    variables = box.environment({"TERM": "xterm", **(env or {})})
    with subprocess.Popen(launched([COMMAND, *arguments]), env=variables, stdout=terminal):
        os.close(terminal)
        written = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 4096):
                written += piece
    os.close(screen)
    return written.decode()
