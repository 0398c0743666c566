- name: create
  args: &busy
    name: web-busy
    namespace: AWS/EC2
    metric: CPUUtilization
    dimensions: {AutoScalingGroupName: web}
    statistic: Average
    period: 60
    evaluation_periods: 3
    comparison: ">="
    threshold: 70
    alarm_actions: ["arn:aws:sns:us-east-1:123456789012:pager"]
  returns: {comparison: GreaterThanOrEqualToThreshold, "dimensions[0].Value": web}

- name: change the number of periods
  given: [{ec2_metric_alarm: *busy}]
  args: {name: web-busy, evaluation_periods: 5}
  returns: {evaluation_periods: 5, "alarm_actions[0]": "arn:aws:sns:us-east-1:123456789012:pager"}

- name: delete
  given: [{ec2_metric_alarm: *busy}]
  args: {name: web-busy, state: absent}
