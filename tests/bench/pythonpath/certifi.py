"""botocore asks certifi for its default roots. This answers with the benchmark's copy of them."""

import os


def where() -> str:
    return os.environ["BENCH_BOTOCORE_ROOTS"]
