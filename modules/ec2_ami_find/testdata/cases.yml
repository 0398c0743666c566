- name: the newest of our images
  args: {owner: self, name: node-*, ami_tags: {role: node}, sort: creationDate, sort_order: descending, sort_end: 1}
  returns: {"results[0].ami_id": "{{ image_id }}", "results[0].name": node-1.0, "results[0].tags": {role: node}}

- name: an empty name matches nothing
  args: {owner: self, name: ""}
  returns: {results: []}
