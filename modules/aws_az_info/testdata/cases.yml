- name: one zone, by a filter with an underscore
  args: {filters: {zone_name: us-east-1b}}
  returns: {"availability_zones[0].zone_name": us-east-1b, "availability_zones[0].state": available}

- name: an empty list matches nothing
  args: {filters: {zone-name: []}}
  returns: {availability_zones: []}
