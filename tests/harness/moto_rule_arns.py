"""AWS ends a rule's ARN with 16 hexadecimal digits. moto ends a default rule's with a memory address."""

from typing import Any

from moto.elbv2.models import FakeRule


def fill() -> None:
    create = FakeRule.__init__

    def create_with_arn(rule: FakeRule, *args: Any, **options: Any) -> None:
        create(rule, *args, **options)
        listener_id = rule.listener_arn.rpartition("/")[2]
        rule.arn = rule.arn.removesuffix(str(id(rule))) + listener_id[::-1]

    FakeRule.__init__ = create_with_arn  # type: ignore[assignment,method-assign]
