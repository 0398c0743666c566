"""Scaling policies, alarms, lifecycle hooks and scheduled actions."""

from tests.bench import scale
from tests.bench.cases import Case, Row, add_group
from tests.harness.aws import Emulator

POLICY = {"asg_name": scale.GROUP, "name": "out", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 1}
HOOK = {
    "autoscaling_group_name": scale.GROUP,
    "lifecycle_hook_name": "drain",
    "transition": "autoscaling:EC2_INSTANCE_TERMINATING",
    "heartbeat_timeout": 300,
}
SCHEDULE = {
    "autoscaling_group_name": scale.GROUP,
    "scheduled_action_name": "night",
    "recurrence": "0 20 * * *",
    "min_size": 1,
}
ALARM = {
    "name": "busy",
    "namespace": "AWS/EC2",
    "metric_name": "CPUUtilization",
    "dimensions": {"AutoScalingGroupName": scale.GROUP},
    "statistic": "Average",
    "period": 60,
    "evaluation_periods": 3,
    "comparison": "GreaterThanThreshold",
    "threshold": 70,
}
TASKS = {
    "autoscaling_policy": POLICY,
    "autoscaling_lifecycle_hook": HOOK,
    "autoscaling_scheduled_action": SCHEDULE,
    "cloudwatch_metric_alarm": ALARM,
}


def rules(aws: Emulator) -> list[Case]:
    add_group(aws, 0)
    cases = []
    for module, args in TASKS.items():
        cases.append(Case(module, "create", args, changes=True))
        cases.append(Case(module, "no change", args))
    return cases


ROWS = {"scaling-rules": Row(rules)}
