---
# Sets `settings`, the checked variables; `fleet`, the cluster's groups by name; and `our_names`, their pattern.
- name: Require the variables file
  assert:
    quiet: true
    that: query('varnames', '^cluster$') | length > 0
    fail_msg: The variable `cluster` is not set. Copy cluster.example.yml, and pass the copy with -e @FILE.

- name: Check the variables
  set_fact:
    settings: "{{ cluster | cluster_settings }}"
    our_names: "^{{ (cluster | cluster_settings).name }}[.][a-z0-9_-]+[.][1-9][0-9]*$"

- name: Find the cluster's groups
  ec2_asg_facts:
    region: "{{ settings.region }}"
    name: "{{ our_names }}"
  register: found_groups

- name: Index them by name
  set_fact:
    fleet: "{{ dict(found_groups.results | map(attribute='auto_scaling_group_name') | zip(found_groups.results)) }}"

- name: Refuse a group that only has the name of one of ours
  assert:
    quiet: true
    that:
      - tagged.get('ansiblego:cluster') == settings.name
      - tagged.get('deployment_serial') == item.split('.')[2]
      - "'ansiblego:image' in tagged"
    fail_msg: >-
      The group {{ item }} lacks the tags that these playbooks give it (ansiblego:cluster={{ settings.name }},
      deployment_serial={{ item.split('.')[2] }} and ansiblego:image), so it may be someone else's.
      Restore the tags, or choose another cluster name.
  vars:
    tagged: "{{ fleet[item].tags | items2dict }}"
  loop: "{{ fleet | list }}"
