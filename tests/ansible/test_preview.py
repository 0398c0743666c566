"""Check mode across tasks, through Ansible. tests/preview has the cases, in process."""

PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Security group
      ec2_security_group: {name: shop, description: Shop, vpc_id: "{{ vpc }}"}
      register: sg
    - name: Target group
      elb_target_group: {name: shop, state: present, protocol: http, port: 80, vpc_id: "{{ vpc }}"}
      register: tg
    - name: Template
      ec2_launch_template: &template
        name: shop
        image_id: "{{ image }}"
        instance_type: "{{ size }}"
        security_group_ids: ["{{ sg.group_id }}"]
      register: lt
    - name: The same template again
      ec2_launch_template: *template
    - name: Group
      autoscaling_group:
        name: shop
        launch_template: {launch_template_name: shop, version: "{{ lt.latest_template.version_number }}"}
        target_group_arns: ["{{ tg.target_group_arn }}"]
        min_size: 1
        max_size: 2
        vpc_zone_identifier: "{{ subnets }}"
        replace_all_instances: true
    - name: Policy
      autoscaling_policy: {name: up, asg_name: shop, adjustment_type: ChangeInCapacity, scaling_adjustment: 1}
"""


def test_a_first_deployment_and_an_upgrade(ansible, world, proxy):
    variables = {"vpc": world.vpc_id, "subnets": world.subnet_ids, "image": world.image_id}

    def deploy(size, *options):
        return ansible.play(PLAY, "--diff", *options, variables=variables | {"size": size})

    preview = deploy("t3.small", "--check")
    assert proxy.writes == []
    assert "Unless an earlier task" not in preview.output + repr(preview.tasks)
    assert preview.changed == ["Security group", "Target group", "Template", "Group", "Policy"]
    assert deploy("t3.small").changed == preview.changed

    upgrade = deploy("t3.large", "--check")
    assert upgrade.changed == ["Template", "Group"]
    assert len(upgrade.tasks[4].result["replaced_instances"]) == 1
