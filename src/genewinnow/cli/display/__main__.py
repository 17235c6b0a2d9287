"""`genewinnow run` becomes this process."""

import signal

if __name__ == "__main__":
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # among the imports, Ctrl-C has nothing to tidy up
    from genewinnow.cli.display.command import main

    raise SystemExit(main())
