---
- environment: "{{ aws_environment }}"
  block:
    - name: Find an image by name and tag, in check mode and for real
      ansiblego.aws.ec2_ami_facts:
        owners: self
        filters: {name: node-*, "tag:role": node}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.images | map(attribute='image_id') | list == [image_id]
          - "item.images[0].tags == {'role': 'node'}"
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find none
      ansiblego.aws.ec2_ami_facts: {owners: self, filters: {name: missing}}
      register: found

    - assert:
        that:
          - found.images == []

    - name: Ask for an unknown image
      ansiblego.aws.ec2_ami_facts: {image_ids: ami-00000000000000000}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'ami-00000000000000000' in refused.msg"
