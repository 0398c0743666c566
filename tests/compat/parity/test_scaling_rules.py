"""Scaling policies, alarms, lifecycle hooks and scheduled actions."""

import pytest

from tests.bench import scale
from tests.bench.areas.scaling import ALARM, HOOK, POLICY, SCHEDULE
from tests.bench.cases import add_group
from tests.compat.parity.compare import added
from tests.compat.parity.pair import THEY_FAIL
from tests.compat.parity.state import by

ABSENT = {"state": "absent"}

OPTIONS_DIFFER = {
    "autoscaling_lifecycle_hook": {
        "rule-omitted": ["default_result.default: * -> null"],
        "hook-metadata": ["notification_meta_data.type: 'str' -> 'raw'"],
    },
    "autoscaling_policy": {
        "rule-omitted": ["metric_aggregation.default: * -> null", "policy_type.default: * -> null"],
        "rule-more": [
            "policy_type.choices: * -> ['PredictiveScaling', *",
            "*.predefined_metric_type.choices: * -> *'ASGAverageCPUUtilizationHighResolution'*",
        ],
    },
    "cloudwatch_metric_alarm": {
        "rule-omitted": [
            "*_actions.default: [] -> null",
            "metrics.default: [] -> null",
            "treat_missing_data.default: * -> null",
            "unit.choices: * -> null",  # so that "" can remove it; the module checks the rest
        ],
        "rule-more": ["comparison.choices: * -> ['<', '<=', '>', '>=', *"],
        "alarm-refusal": ["metrics.metric_stat.metric*.required: false -> true"],
    },
}


def policies(aws):
    return by("PolicyName", aws.client("autoscaling").describe_policies()["ScalingPolicies"])


def hooks(aws):
    listed = aws.client("autoscaling").describe_lifecycle_hooks(AutoScalingGroupName=scale.GROUP)
    return by("LifecycleHookName", listed["LifecycleHooks"])


def schedules(aws):
    listed = aws.client("autoscaling").describe_scheduled_actions(AutoScalingGroupName=scale.GROUP)
    return by("ScheduledActionName", listed["ScheduledUpdateGroupActions"])


def alarms(aws):
    return by("AlarmName", aws.client("cloudwatch").describe_alarms()["MetricAlarms"])


@pytest.fixture
def group(pair):
    pair.prepare(lambda aws: add_group(aws, 0))


def test_policy(pair, group):
    pair.module, pair.watched = "autoscaling_policy", (policies,)
    always = added("cooldown", "min_adjustment_step", "scaling_adjustment", "adjustment_type", "alarms")
    pair.usual = {"policy-keys": always}
    pair.run("create", POLICY, changed=True)
    pair.run("rerun", POLICY, changed=False)
    pair.run("change", POLICY | {"scaling_adjustment": 2}, changed=True, differs={"policy-keys": ["result.diff.*"]})
    pair.run("delete", POLICY | ABSENT, changed=True)
    metric = {"predefined_metric_type": "ASGAverageCPUUtilization"}
    tracking = {"target_value": 60, "predefined_metric_spec": metric}
    pair.run(
        "target tracking",
        POLICY | {"policy_type": "TargetTrackingScaling", "target_tracking_config": tracking},
        changed=True,
    )
    zero = POLICY | {"name": "zero", "scaling_adjustment": 0}
    pair.run("zero", zero, scaling_adjustment=0, differs={"policy-zero": [*THEY_FAIL, "policies.zero: absent -> *"]})


def test_hook(pair, group):
    pair.module, pair.watched = "autoscaling_lifecycle_hook", (hooks,)
    pair.usual = {"hook-keys": added("msg", "lifecycle_hook_info")}
    pair.run("create", HOOK | {"default_result": "CONTINUE"}, changed=True)
    reset = ["result.changed: true -> false", "*: 'ABANDON' -> 'CONTINUE'"]
    pair.run("omitted", HOOK, changed=False, differs={"rule-omitted": reset})
    pair.run("delete", HOOK | ABSENT, changed=True)


def test_scheduled_action(pair, group):
    pair.module, pair.watched = "autoscaling_scheduled_action", (schedules,)
    task = SCHEDULE | {"start_time": "2099 October 25 08:00 UTC", "time_zone": "Europe/Paris", "desired_capacity": 2}
    pair.run("create", task, changed=True, start_time="2099-10-25T08:00:00+00:00")
    rerun = task | {"start_time": "2099-10-25 08:00"}
    pair.run("rerun", rerun, changed=False, differs={"rule-changed": ["result.changed: true -> false"]})
    pair.run("delete", SCHEDULE | ABSENT, changed=True)


def test_alarm(pair):
    pair.module, pair.watched = "cloudwatch_metric_alarm", (alarms,)
    actions = {"alarm_actions": ["arn:aws:sns:us-east-1:123456789012:pager"]}
    pair.run("create", ALARM | actions, changed=True)
    pair.run("rerun", ALARM | actions, changed=False)
    kept = ["result.changed: true -> false", "result.alarm_actions*", "alarms.busy.AlarmActions*"]
    pair.run("omitted", ALARM, changed=False, differs={"rule-omitted": kept})
    pair.run("delete", ALARM | ABSENT, changed=True)
    stat = {"metric": {"namespace": "Shop", "metric_name": "Jobs"}, "period": 60, "stat": "Sum"}
    metrics = [
        {"id": "jobs", "metric_stat": stat, "return_data": False},
        {"id": "double", "expression": "2 * jobs", "return_data": True},
    ]
    math = {key: ALARM[key] for key in ("name", "comparison", "threshold", "evaluation_periods")} | {"metrics": metrics}
    pair.run("metric math", math, changed=True, metrics=2)
    pair.run("its rerun", math, changed=False, differs={"rule-changed": ["result.changed: true -> false"]})
