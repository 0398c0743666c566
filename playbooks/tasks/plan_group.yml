---
# Adds to `plans` what `node_group` resolves to. Changes nothing in AWS.
- name: Find the images for {{ group_name }}
  ec2_ami_facts:
    region: "{{ settings.region }}"
    owners: ["{{ wanted.image.owner }}"]
    filters: >-
      {{ dict(wanted.image.tags | map('regex_replace', '^', 'tag:') | zip(wanted.image.tags.values()),
              name=wanted.image.name, state='available') }}
  register: found_images

- name: Require an image for {{ group_name }}
  assert:
    quiet: true
    that: group_name in fleet or found_images.images | length > 0
    fail_msg: >-
      No available image of the owner {{ wanted.image.owner }} is named {{ wanted.image.name }}
      and has the tags {{ wanted.image.tags | to_json }}.

- name: Require the subnets and security groups of {{ group_name }}
  assert:
    quiet: true
    that: missing == []
    fail_msg: "The VPC {{ settings.vpc }} has no {{ missing | join(' and no ') }}."
  vars:
    subnets: "{{ found_subnets.subnets }}"
    firewalls: "{{ found_security_groups.security_groups }}"
    missing: >-
      {{ wanted.subnets
         | reject('in', subnets | map(attribute='id') | list)
         | reject('in', subnets | map(attribute='tags.Name') | select('defined') | list)
         | map('regex_replace', '^', 'subnet ') | list
       + wanted.security_groups
         | reject('in', firewalls | map(attribute='group_id') | list)
         | reject('in', firewalls | map(attribute='group_name') | list)
         | map('regex_replace', '^', 'security group ') | list }}

- name: Refuse to build on a group that is being deleted
  assert:
    quiet: true
    that: "'status' not in fleet.get(group_name, {})"
    fail_msg: "{{ group_name }} is being deleted. Run again when it has gone."

- name: Look for an IAM role named {{ wanted.role }}
  iam_role_facts:
    region: "{{ settings.region }}"
    name: "{{ wanted.role }}"
  register: found_role

- name: Refuse to take over someone else's role
  assert:
    quiet: true
    that: found_role.iam_roles | rejectattr('path', 'eq', settings.role_path) | list == []
    fail_msg: The IAM role {{ wanted.role }} is not under {{ settings.role_path }}, so these playbooks did not create it.

- name: Plan {{ group_name }}
  set_fact:
    plans: "{{ plans | combine({node_group: plan}) }}"
  vars:
    live: "{{ fleet.get(group_name, {}) }}"
    predecessor: "{{ fleet.get('%s.%s.%d' % (settings.name, node_group, generation | int - 1), {}) }}"
    matching_images: "{{ found_images.images | map(attribute='image_id') | list }}"
    images_in_use: >-
      {{ declared | select('search', '[.]%s$' % generation) | map('extract', fleet, 'tags') | map('items2dict')
         | map(attribute='ansiblego:image') | list }}
    plan:
      # A group keeps its image. A new one follows its generation, so a resumed upgrade does not mix two images.
      image_id: >-
        {{ (live.tags | items2dict)['ansiblego:image'] if live
           else (matching_images | select('in', images_in_use) | list or matching_images) | last }}
      subnet_ids: >-
        {{ (found_subnets.subnets | selectattr('id', 'in', wanted.subnets) | list
            + found_subnets.subnets | selectattr('tags.Name', 'defined') | selectattr('tags.Name', 'in', wanted.subnets) | list)
           | map(attribute='id') | unique | list }}
      # The new generation must carry the load that the old one carries now.
      size: >-
        {{ ([wanted.min_size, predecessor.get('desired_capacity', wanted.initial_size), wanted.max_size] | sort)[1] }}
      target_group_arns: >-
        {{ (live or predecessor).get('target_group_arns', []) if wanted.target_group_arns is none
           else wanted.target_group_arns }}
      load_balancers: >-
        {{ (live or predecessor).get('load_balancer_names', []) if wanted.load_balancers is none
           else wanted.load_balancers }}

# This finds a broken template, oversized user data or a bad volume before any node group has changed.
- import_tasks: launch_config.yml
  check_mode: true
  when: group_name not in fleet
  vars:
    rehearsal: true
