# Calls give up the GIL, and Ctrl-C stops them.
# RUN: timeout 120 %python %s
import _thread
import contextlib
import io
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gpk
from helpers import ENTRIES, raises, run

FOR_EVER = 2**46
module = gpk.load(ENTRIES)
loops = gpk.load(Path(__file__).parent.parent / "runtime/compiled/interrupt.gpk")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored


def press_ctrl_c(after=lambda: time.sleep(0.05)):
    _thread.start_new_thread(lambda: (after(), os.kill(os.getpid(), signal.SIGINT)), ())


def test_ctrl_c_stops_any_loop():
    for device in "cpu", "sim":
        for entry in loops.on_the_host, loops.between_kernels, loops.in_a_kernel:
            if entry is loops.in_a_kernel and device == "cpu":
                continue
            assert entry(0, device=device) == 0
            with raises(KeyboardInterrupt):
                press_ctrl_c()
                entry(FOR_EVER, device=device)
            assert entry(0, device=device) == 0


def test_ctrl_c_stops_a_loop_that_prints():
    chatty = gpk.compile("entry f(n: i64) -> i64 { for i in 0..n { print(i); } n }").f

    class InPython(io.StringIO):
        def write(self, text):
            time.sleep(0.001)

    with raises(KeyboardInterrupt), contextlib.redirect_stderr(InPython()):
        press_ctrl_c()
        chatty(FOR_EVER)
    assert chatty(0) == 0


def test_a_call_starts_again_if_the_handler_raises_nothing():
    def handle(*_):
        presses.append(1)
        if len(presses) == 2:
            raise TimeoutError
        press_ctrl_c()

    presses, before = [], signal.signal(signal.SIGINT, handle)
    with raises(TimeoutError):
        press_ctrl_c()
        loops.on_the_host(FOR_EVER)
    signal.signal(signal.SIGINT, before)


def test_another_thread_calls_and_frees_during_a_call():
    def meanwhile():
        time.sleep(0.05)
        kept.clear()
        answers.append(module.same([2]).tolist())

    kept, answers = [module.same([1])], []
    with raises(KeyboardInterrupt):
        press_ctrl_c(meanwhile)
        loops.on_the_host(FOR_EVER)
    assert answers == [[2]]


def test_threads_share_an_entry():
    def count(device, step):
        total = module.same([0] * 64, device=device)
        for _ in range(300):
            total = module.saxpy(step, [1] * 64, total)
        return set(total.tolist())

    with ThreadPoolExecutor(8) as pool:
        for device in "cpu", "sim":
            assert list(pool.map(count, [device] * 8, range(8))) == [{300 * step} for step in range(8)]


run(globals())
