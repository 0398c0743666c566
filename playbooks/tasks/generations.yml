---
# Sets `declared`, the groups of the node groups in the variables file, and `declared_names`, their pattern;
# `current_serial` and `new_serial`; and `upgrading`, which is true when both generations exist.
- name: Select the groups that the variables file declares
  set_fact:
    declared_names: "{{ pattern }}"
    declared: "{{ fleet | select('match', pattern) | list }}"
  vars:
    pattern: "{{ settings.name }}[.]({{ settings.node_groups | join('|') }})[.]"

- name: Report groups that it does not declare
  debug:
    msg: >-
      {{ item }} is not in the variables file and is left alone.
      To remove it, run destroy.yml with -e destroy={{ item.rsplit('.', 1)[0] }}
  loop: "{{ fleet | reject('in', declared) | list }}"

- name: Find the current generation
  scale_groups_serial:
    groups: "{{ declared | map('extract', fleet) | list }}"
    upgrade: false
  register: lowest

- name: Number the generations
  set_fact:
    current_serial: "{{ lowest.serial }}"
    new_serial: "{{ lowest.serial + 1 }}"
    upgrading: "{{ declared | reject('search', '[.]%d$' % lowest.serial) | list | length > 0 }}"

- name: Refuse any generation besides the current one and the next
  assert:
    quiet: true
    that: declared | reject('search', '[.](%s|%s)$' % (current_serial, new_serial)) | list == []
    fail_msg: >-
      The state is ambiguous: {{ declared | join(', ') }} are not one generation and its successor.
      Remove the groups that you do not want with destroy.yml and -e destroy=GROUP.
