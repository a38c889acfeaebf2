import signal

from newsift.stream.stop import Stop

SIGNALS = (signal.SIGTERM, signal.SIGINT)


def test_after_one_signal_either_kind_kills():
    before = [signal.getsignal(each) for each in SIGNALS]
    try:
        stop = Stop.on_signals()
        signal.raise_signal(signal.SIGTERM)
        assert (stop.requested, [signal.getsignal(each) for each in SIGNALS]) == (True, [signal.SIG_DFL] * 2)
    finally:
        for each, handler in zip(SIGNALS, before, strict=True):
            signal.signal(each, handler)
