"""Follows each guide in an account of its own, and requires the output that the guide shows."""

import pytest

from tests.harness.manual import Command, File, example_account, fault, first_missing, guides, read_steps


@pytest.mark.parametrize("page", guides(), ids=lambda page: page.stem)
def test_the_guide_shows_real_output(page, moto, fakeaws_binary, tmp_path):
    steps = read_steps(page.read_text())
    assert any(isinstance(step, Command) for step in steps)
    with example_account(moto, fakeaws_binary, tmp_path) as shell:
        for step in steps:
            if isinstance(step, File):
                shell.write(step)
                continue
            status, output = shell.run(step)
            problem = fault(step, status, output)
            assert not problem, f"{page.name}:{step.end}: {problem}\n$ {step.text}\n{output}"


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        (["changed: i-0123456789abcdef0 after 9s", "...", "max_size: 4"], None),
        (["web: waiting for i-0123456789abcdef0 to start (1 min 4 s)", "changed: ... after 2s"], None),
        (["max_size: 5"], "max_size: 5"),
        (["max_size"], "max_size"),
        (["max_size: 4", "min_size: 1"], "min_size: 1"),
    ],
)
def test_only_ids_and_times_may_differ(shown, missing):
    output = "changed: i-0fedcba9876543210 after 1.5s\nmin_size: 1\nmax_size: 4\n"
    assert first_missing(shown, output) == missing
