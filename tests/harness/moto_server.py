"""Serves moto on a free loopback port, prints its URL, and stops when standard input closes."""

import os
import signal
import sys

from moto.server import ThreadedMotoServer

from tests.harness import moto_classic_balancers, moto_gaps, moto_images, moto_rule_arns


def main() -> None:
    # Ctrl-C reaches the whole process group, and an interrupted module still needs AWS to clean up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["MOTO_EC2_LOAD_DEFAULT_AMIS"] = "false"
    moto_gaps.fill()
    moto_images.fill()
    moto_rule_arns.fill()
    moto_classic_balancers.fill()
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    host, port = server.get_host_and_port()
    print(f"http://{host}:{port}", flush=True)
    # Nobody reads the pipe any more, so a stray print must not fill it.
    sys.stdout = sys.stderr
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
