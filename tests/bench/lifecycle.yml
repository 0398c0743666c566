# Provisions two node groups, reruns, builds a second generation, retires the first and destroys the rest.
# It uses only what both sides have, and checks each phase, so a run that passes gave the right answers.
- hosts: localhost
  gather_facts: false
  vars:
    sizes: {web: 2, worker: 3}
  tasks:
    - name: Provision, rerun and upgrade
      include_tasks: lifecycle_deploy.yml
      loop:
        - {serial: 1, new_roles: true, new_groups: true, instances: 5}
        - {serial: 1, new_roles: false, new_groups: false, instances: 5}
        - {serial: 2, new_roles: false, new_groups: true, instances: 10}
      loop_control: {loop_var: phase}

    - name: Retire and destroy
      include_tasks: lifecycle_remove.yml
      loop:
        - {serial: 1, left: [web-2, worker-2]}
        - {serial: 2, left: []}
      loop_control: {loop_var: phase}

    - name: Delete the roles
      amazon.aws.iam_role: {name: "{{ item }}", state: absent, delete_instance_profile: true}
      loop: "{{ sizes | list }}"
      register: roles
      failed_when: roles is not changed
