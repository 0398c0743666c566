- name: by tag and by group
  given:
    - ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_asg: {name: web, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 1, max_size: 2}
      register: web
  args:
    filters: {instance-state-name: running}
    hostnames: [instance_id]
    groups:
      - {name: web, scaling_groups: [web]}
      - {name: first, tags: {Name: server-a}}
      - {name: nobody, scaling_groups: []}
  returns:
    groups.web: "{{ web.instances }}"
    groups.first: ["{{ instance_ids[0] }}"]
    groups.nobody: []
