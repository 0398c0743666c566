---
# Sets `bootstrap_base64`. no_log also hides why a task failed, so the likely failures are met first, in the open.
- name: Look for the bootstrap file
  stat:
    path: "{{ settings.bootstrap.path }}"
    follow: true
    get_checksum: false
    get_mime: false
  delegate_to: "{{ settings.bootstrap.host }}"
  become: "{{ settings.bootstrap.become }}"
  register: found_bootstrap

- name: Require a bootstrap file that can be read
  assert:
    quiet: true
    that: found.exists and found.isreg and found.readable and found.size > 0
    fail_msg: "{{ settings.bootstrap.path }} on {{ settings.bootstrap.host }} is missing, empty or unreadable."
  vars:
    found: "{{ found_bootstrap.stat }}"

- name: Fetch the bootstrap file
  slurp:
    src: "{{ settings.bootstrap.path }}"
  delegate_to: "{{ settings.bootstrap.host }}"
  become: "{{ settings.bootstrap.become }}"
  register: bootstrap_file
  no_log: true

- name: Offer it to the user data templates
  set_fact:
    bootstrap_base64: "{{ bootstrap_file.content }}"
  no_log: true
