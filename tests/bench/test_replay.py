"""The replay takes calls in any order, but not other work than was recorded."""

import pytest

from tests.bench.replay import Exchange, Playback, key_of

HEAD = b"Authorization: AWS4-HMAC-SHA256 Credential=key-id/20260101/us-east-1/iam/aws4_request"
GET, LIST, CREATE = b"Action=GetRole&RoleName=web", b"Action=ListRoles", b"Action=CreateRole&RoleName=web"
TAPE = [
    Exchange(key_of(GET), b"absent"),
    Exchange(key_of(LIST), b"others"),
    Exchange(key_of(CREATE), b"created"),
    Exchange(key_of(GET), b"present"),
]


def ask(playback: Playback, *requests: bytes) -> list[bytes]:
    return [playback.answer("iam", HEAD, request) for request in requests]


def test_calls_may_come_in_another_order() -> None:
    playback = Playback(TAPE * 2)
    assert ask(playback, LIST, GET, CREATE, GET) == [b"others", b"absent", b"created", b"present"]
    assert ask(playback, GET, LIST, CREATE, GET) == [b"absent", b"others", b"created", b"present"]
    playback.verify()


def test_a_read_that_was_left_out_does_not_answer_one_after_a_write() -> None:
    assert ask(Playback(TAPE), CREATE, GET) == [b"created", b"present"]


@pytest.mark.parametrize("writes", [[], [CREATE, CREATE], [CREATE, b"Action=DeleteRole"]])
def test_other_writes_fail_the_run(writes: list[bytes]) -> None:
    playback = Playback(TAPE)
    ask(playback, *writes)
    with pytest.raises(AssertionError, match="writes not recorded"):
        playback.verify()


def test_a_call_must_go_to_its_own_host_with_the_right_key() -> None:
    playback = Playback(TAPE, key_id="assumed")
    playback.answer("ec2", HEAD, CREATE)
    with pytest.raises(AssertionError, match=r"sent to ec2.*not signed"):
        playback.verify()
