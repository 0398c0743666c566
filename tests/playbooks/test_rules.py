"""Scaling rules through the real playbooks. modules/ec2_cluster tests the details, against our fakes."""

import datetime

PAGER = "arn:aws:sns:us-east-1:123456789012:pager"
CPU = {"namespace": "AWS/EC2", "metric_name": "CPUUtilization", "statistic": "Average", "period": 60}


def test_rules_of_the_file_and_by_hand_reach_the_next_generation(cluster, aws):
    cloudwatch = aws.client("cloudwatch")
    sale = datetime.datetime(2099, 11, 27, 8, 0)
    del cluster.settings["node_groups"]["worker"]
    busy = {"name": "busy", "evaluation_periods": 2, "comparison": ">", "threshold": 80} | CPU
    cluster.settings["node_groups"]["web"] |= {
        "scaling_policies": [
            {"name": "burst", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 2, "alarms": [busy]}
        ],
        "scheduled_actions": [{"name": "sale", "start_time": sale, "desired_capacity": 5}],
        "lifecycle_hooks": [{"name": "drain", "transition": "autoscaling:EC2_INSTANCE_TERMINATING"}],
    }

    def alarms():
        return {
            alarm["AlarmName"]: [alarm["Dimensions"][0]["Value"]]
            + [action.split("autoScalingGroupName/")[-1] for action in alarm.get("AlarmActions", [])]
            for alarm in cloudwatch.describe_alarms()["MetricAlarms"]
        }

    cluster.run("provision")
    cluster.run("provision")  # moto drops the hooks that a group is created with
    assert cluster.run("provision").changed == []
    cluster.autoscaling.put_scaling_policy(
        AutoScalingGroupName="demo.web.1", PolicyName="shrink", AdjustmentType="ChangeInCapacity", ScalingAdjustment=-1
    )
    (shrink,) = cluster.autoscaling.describe_policies(PolicyNames=["shrink"])["ScalingPolicies"]
    cloudwatch.put_metric_alarm(
        AlarmName="idle",
        Namespace="AWS/EC2",
        MetricName="CPUUtilization",
        Dimensions=[{"Name": "AutoScalingGroupName", "Value": "demo.web.1"}],
        Statistic="Average",
        Period=60,
        EvaluationPeriods=5,
        ComparisonOperator="LessThanThreshold",
        Threshold=10,
        AlarmActions=[shrink["PolicyARN"], PAGER],
    )

    cluster.run("upgrade")
    assert alarms()["ansiblego-copy/demo.web.2/idle"] == ["demo.web.2", "demo.web.2:policyName/shrink"]
    cluster.run("retire")

    new = {"AutoScalingGroupName": "demo.web.2"}
    policies = cluster.autoscaling.describe_policies(**new)["ScalingPolicies"]
    (action,) = cluster.autoscaling.describe_scheduled_actions(**new)["ScheduledUpdateGroupActions"]
    (hook,) = cluster.autoscaling.describe_lifecycle_hooks(**new)["LifecycleHooks"]
    assert {policy["PolicyName"]: policy["ScalingAdjustment"] for policy in policies} == {"burst": 2, "shrink": -1}
    assert (action["StartTime"].replace(tzinfo=None), hook["LifecycleHookName"]) == (sale, "drain")
    assert cluster.groups["demo.web.2"].get("SuspendedProcesses", []) == []
    assert alarms() == {
        "ansiblego/demo.web.2/busy": ["demo.web.2", "demo.web.2:policyName/burst"],
        "idle": ["demo.web.2", "demo.web.2:policyName/shrink", PAGER],
    }

    cluster.run("destroy", "-e", "destroy=demo")
    assert alarms() == {"idle": ["demo.web.2", PAGER]}
