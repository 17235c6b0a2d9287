"""Stands in for `python FILE`, which the server then runs. It imports no more than it must."""

import json
import os
import signal
import socket
import sys

KILLED = (
    "genewinnow ERROR: a job was killed, perhaps for lack of memory. Run again with fewer --cores, or with "
    "`--profile local`, which starts no more jobs than fit."
)


def hand_over(server: str, file: str) -> int | None:
    """The exit status, or None if the server did not take the file."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(f"\0{server}")
            socket.send_fds(connection, [b"+"], [0, 1, 2])
            connection.sendall(json.dumps([file, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
            if not connection.recv(1):
                return None
        except OSError:
            return None
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job gets it too, and tidies up
        if status := connection.recv(1):
            return status[0]
    print(KILLED, file=sys.stderr)
    return 128 + signal.SIGKILL


if __name__ == "__main__":
    _, name, *arguments = sys.argv
    is_script = len(arguments) == 1 and ".snakemake/scripts/" in arguments[0]
    if (outcome := hand_over(name, arguments[0]) if is_script else None) is None:
        os.execv(sys.executable, [sys.executable, *arguments])
    sys.exit(outcome)
