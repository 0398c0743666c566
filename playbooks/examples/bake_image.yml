---
# Bakes an image of a web server, and rolls it out to a group one instance at a time.
# A release is baked once, so running this with an earlier release goes back to that image.
#
#     export AWS_REGION=us-east-1
#     ansible-playbook playbooks/examples/bake_image.yml -e release=1.4 -e base_image=ami-0abc \
#       -e subnets=subnet-0a,subnet-0b -e security_group=sg-0a
#
# The script below is for Amazon Linux 2023. The first subnet must reach its package repositories.
- name: Bake an image and roll it out
  hosts: localhost
  gather_facts: false
  become: false
  vars:
    tier: web
    image_name: "{{ tier }}-{{ release }}"
    builder_name: "{{ image_name }}-builder"
    builder_subnet: "{{ subnets.split(',')[0] }}"
    build_seconds: 600
  tasks:
    - name: Look for this release's image
      amazon.aws.ec2_ami_info:
        owners: [self]
        filters:
          name: "{{ image_name }}"
          state: [available, pending]
      register: earlier

    - name: Have the image, and no build instance
      block:
        - name: Wait for the image that an interrupted run began
          amazon.aws.ec2_ami:
            image_id: "{{ earlier.images[0].image_id }}"
            wait: true
          when: earlier.images | length > 0 and earlier.images[0].state == 'pending'

        - name: Bake the image
          when: earlier.images | length == 0
          block:
            # The script's last act is to power off. If it fails, the instance stays up and nothing is baked.
            - name: Launch a build instance
              amazon.aws.ec2_instance:
                name: "{{ builder_name }}"
                image_id: "{{ base_image }}"
                instance_type: t3.small
                vpc_subnet_id: "{{ builder_subnet }}"
                security_groups: ["{{ security_group }}"]
                instance_initiated_shutdown_behavior: stop
                wait: false
                user_data: |
                  #!/bin/sh
                  set -e
                  dnf install -y nginx
                  echo {{ image_name | quote }} > /usr/share/nginx/html/index.html
                  systemctl enable nginx
                  poweroff
              register: builder

            - name: Wait for its script to power it off
              amazon.aws.ec2_instance_info:
                filters:
                  instance-id: "{{ builder.instance_ids }}"
                  instance-state-name: stopped
              register: finished
              until: finished.instances | default([]) | length > 0
              retries: "{{ build_seconds | int // 5 }}"
              delay: 5
              when: not ansible_check_mode

            # An instance that a person or a schedule has stopped is half built.
            - name: Check that the script is what stopped it
              ansible.builtin.assert:
                that: finished.instances[0].state_reason.code == 'Client.InstanceInitiatedShutdown'
                fail_msg: The build instance was stopped before its script had finished.
                quiet: true
              when: not ansible_check_mode

            - name: Make an image of it
              amazon.aws.ec2_ami:
                name: "{{ image_name }}"
                # In check mode, no instance was launched.
                instance_id: "{{ builder.instance_ids[0] | default('') }}"
                tags:
                  tier: "{{ tier }}"
                  release: "{{ release }}"
                wait: true
              register: baked

      always:
        # By name, since an interrupted run or a launch that failed halfway has registered no id.
        - name: Terminate the build instance
          amazon.aws.ec2_instance:
            name: "{{ builder_name }}"
            vpc_subnet_id: "{{ builder_subnet }}"
            state: absent
            wait: false

    - name: Describe a server
      amazon.aws.ec2_launch_template:
        name: "{{ tier }}"
        image_id: "{{ earlier.images[0].image_id if earlier.images else baked.image_id }}"
        instance_type: t3.small
        security_group_ids: ["{{ security_group }}"]
        metadata_options:
          http_tokens: required

    - name: Run the servers, replacing those of another image
      amazon.aws.autoscaling_group:
        name: "{{ tier }}"
        launch_template:
          launch_template_name: "{{ tier }}"
        min_size: 2
        max_size: 4
        vpc_zone_identifier: "{{ subnets }}"
        replace_all_instances: true
        wait_timeout: 600
