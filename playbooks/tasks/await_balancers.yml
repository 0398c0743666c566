---
# During its grace period Auto Scaling calls an instance healthy whatever the balancers say, so ask them. ec2_asg
# does that for min_size instances, which is why the minimum is held at the desired capacity for the moment.
- block:
    - name: Wait until the balancers find all of {{ _staying.auto_scaling_group_name }} healthy
      ec2_asg:
        region: "{{ _settings.region }}"
        name: "{{ _staying.auto_scaling_group_name }}"
        min_size: "{{ _staying.desired_capacity }}"
        target_group_arns: "{{ _staying.target_group_arns }}"
        load_balancers: "{{ _staying.load_balancer_names }}"
        wait_timeout: "{{ _settings.wait_timeout }}"
  always:
    - name: Put back the minimum size of {{ _staying.auto_scaling_group_name }}
      ec2_asg:
        region: "{{ _settings.region }}"
        name: "{{ _staying.auto_scaling_group_name }}"
        min_size: "{{ _staying.min_size }}"
        wait_for_instances: false
