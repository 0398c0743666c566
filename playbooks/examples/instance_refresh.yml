---
# From a launch template to a group to an instance refresh. Run it again with a new image to roll that out:
#
#     ansible-playbook playbooks/examples/instance_refresh.yml -e region=us-east-1 -e group_name=web \
#       -e image_id=ami-... -e subnet_ids=subnet-...,subnet-... -e security_group_ids=sg-...
- name: Roll an image out with an instance refresh
  hosts: localhost
  gather_facts: false
  vars:
    instance_type: t3.small
    min_size: 2
    max_size: 4
    warmup_seconds: 60
  tasks:
    - name: Create the template, or add a version to it
      ec2_launch_template:
        region: "{{ region }}"
        name: "{{ group_name }}"
        image_id: "{{ image_id }}"
        instance_type: "{{ instance_type }}"
        security_group_ids: "{{ security_group_ids }}"
        metadata_options:
          http_tokens: required
      register: template

    - name: Point the group at that version
      ec2_asg:
        region: "{{ region }}"
        name: "{{ group_name }}"
        launch_template:
          launch_template_name: "{{ group_name }}"
          version: "{{ template.latest_version }}"
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: "{{ min_size }}"
        max_size: "{{ max_size }}"

    # With skip_matching this does nothing when every instance is current, and a rerun joins a refresh in progress.
    - name: Replace the instances of other versions, launching before terminating
      ec2_asg_instance_refresh:
        region: "{{ region }}"
        name: "{{ group_name }}"
        state: started
        preferences:
          min_healthy_percentage: 100
          max_healthy_percentage: 150
          instance_warmup: "{{ warmup_seconds }}"
          skip_matching: true
        wait: true
