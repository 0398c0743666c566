---
# A web tier: servers behind an application load balancer, which grow and shrink with their CPU load.
# Run it again with another image to replace them one at a time. If the new ones fail the health check, the old ones stay.
#
#     export AWS_REGION=us-east-1
#     ansible-playbook playbooks/examples/web_tier.yml -e image=ami-0abc -e vpc=vpc-0abc \
#       -e subnets=subnet-0a,subnet-0b -e balancer_security_group=sg-0a -e server_security_group=sg-0b
#
# The image must answer HTTP on port 80. The subnets must be public, and in two zones. The balancer's
# security group must let port 80 in from your users, and the servers' must let it in from the balancer's.
- name: Keep a web tier on one image
  hosts: localhost
  gather_facts: false
  become: false
  vars:
    tier: web
  tasks:
    - name: Say how the balancer checks a server
      ansiblego.aws.elb_target_group:
        name: "{{ tier }}"
        state: present
        vpc_id: "{{ vpc }}"
        protocol: http
        port: 80
        health_check_protocol: http
        health_check_path: /
        deregistration_delay_timeout: 30
      register: target_group

    - name: Send port 80 to the servers
      ansiblego.aws.elb_application_lb:
        name: "{{ tier }}"
        state: present
        subnets: "{{ subnets }}"
        security_groups: ["{{ balancer_security_group }}"]
        listeners:
          - Protocol: HTTP
            Port: 80
            DefaultActions:
              - Type: forward
                TargetGroupName: "{{ tier }}"
        wait: true
      register: balancer

    - name: Describe a server
      ansiblego.aws.ec2_launch_template:
        name: "{{ tier }}"
        image_id: "{{ image }}"
        instance_type: t3.small
        security_group_ids: ["{{ server_security_group }}"]
        metadata_options:
          http_tokens: required

    # There is no desired_capacity: that belongs to the scaling policy.
    - name: Run the servers, replacing those of an older template version
      ansiblego.aws.autoscaling_group:
        name: "{{ tier }}"
        launch_template:
          launch_template_name: "{{ tier }}"
        min_size: 2
        max_size: 6
        vpc_zone_identifier: "{{ subnets }}"
        target_group_arns: ["{{ target_group.target_group_arn }}"]
        health_check_type: ELB
        health_check_period: 120
        replace_all_instances: true
        wait_timeout: 600

    - name: Keep the average CPU load near 60%
      ansiblego.aws.autoscaling_policy:
        asg_name: "{{ tier }}"
        name: cpu
        policy_type: TargetTrackingScaling
        estimated_instance_warmup: 120
        target_tracking_config:
          target_value: 60
          predefined_metric_spec:
            predefined_metric_type: ASGAverageCPUUtilization

    - name: Show the address
      debug:
        msg: http://{{ balancer.dns_name }}/
      when: not ansible_check_mode
