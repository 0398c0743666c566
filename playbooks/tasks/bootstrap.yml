---
# Sets `_bootstrap_file`. no_log also hides why a task failed, so the likely failures are met first, in the open.
- name: Look for the bootstrap file
  stat:
    path: "{{ _settings.bootstrap.path }}"
    follow: true
    get_checksum: false
    get_mime: false
  delegate_to: "{{ _settings.bootstrap.host }}"
  become: "{{ _settings.bootstrap.become }}"
  register: _found_bootstrap

- name: Require a bootstrap file that can be read
  assert:
    quiet: true
    that: _found.exists and _found.isreg and _found.readable and _found.size > 0
    fail_msg: "{{ _settings.bootstrap.path }} on {{ _settings.bootstrap.host }} is missing, empty or unreadable."
  vars:
    _found: "{{ _found_bootstrap.stat }}"

- name: Fetch the bootstrap file
  slurp:
    src: "{{ _settings.bootstrap.path }}"
  delegate_to: "{{ _settings.bootstrap.host }}"
  become: "{{ _settings.bootstrap.become }}"
  register: _bootstrap_file
  no_log: true
