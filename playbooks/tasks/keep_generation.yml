---
# Ends an upgrade: `generation` stays and the other goes. Every node group is checked before any is deleted.
- import_tasks: survey.yml
- import_tasks: generations.yml

- name: Pair each group that goes with the one that stays
  set_fact:
    successors: "{{ dict(leaving | zip(leaving | map('regex_replace', '[0-9]+$', generation | string))) }}"
  vars:
    leaving: "{{ declared | reject('search', '[.]%s$' % generation) | list if upgrading else [] }}"

- name: Require a group to take over
  assert:
    quiet: true
    that: successors[item] in fleet and 'status' not in fleet[successors[item]]
    fail_msg: >-
      {{ item }} stays, because {{ successors[item] }} is missing or being deleted. Finish the upgrade with
      upgrade.yml, or remove {{ item }} all the same with destroy.yml and -e destroy={{ item }}
  loop: "{{ successors | list }}"

- name: Require it to be at capacity
  assert:
    quiet: true
    that: healthy | int >= needed | int and staying.desired_capacity >= needed | int
    fail_msg: >-
      {{ item }} stays, because {{ successors[item] }} has {{ healthy }} healthy instances in service
      and needs {{ needed }}. The desired capacity is {{ leaving.desired_capacity }} for the first
      and {{ staying.desired_capacity }} for the second.
  vars:
    leaving: "{{ fleet[item] }}"
    staying: "{{ fleet[successors[item]] }}"
    # Its own desired capacity is not enough to go by: a group that was scaled to zero has reached that.
    needed: >-
      {{ [staying.desired_capacity, [leaving.desired_capacity, settings.node_groups[item.split('.')[1]].max_size] | min]
         | max }}
    healthy: >-
      {{ staying.instances | selectattr('lifecycle_state', 'eq', 'InService')
         | selectattr('health_status', 'eq', 'Healthy') | list | length }}
  loop: "{{ successors | list }}"

- name: Require its load balancers to agree
  include_tasks: await_balancers.yml
  loop: "{{ successors.values() | map('extract', fleet) | selectattr('health_check_type', 'search', 'ELB') | list }}"
  loop_control:
    loop_var: staying
    label: "{{ staying.auto_scaling_group_name }}"

- import_tasks: delete.yml
  vars:
    doomed: "{{ declared_names }}(?!{{ generation if upgrading else current_serial }}$)"
