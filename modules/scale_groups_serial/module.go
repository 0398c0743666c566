// Package scalegroupsserial chooses the deployment serial of a node group.
package scalegroupsserial

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const serialTag = "deployment_serial"

type params struct {
	Groups  []map[string]any `arg:"groups,required" doc:"The node group's Auto Scaling groups, as in the results of ec2_asg_facts."`
	Upgrade bool             `arg:"upgrade" default:"false" doc:"Whether a new generation is wanted."`
}

type result struct {
	Serial int64 `json:"serial" doc:"The serial of the generation to build or keep."`
}

var Module = ansiblemod.Module[params, result]{
	Name:    "scale_groups_serial",
	Summary: "Choose the deployment serial of a node group",
	Description: []string{
		"Gives 1 when there are no groups. Otherwise gives the lowest deployment_serial tag, plus one when upgrading, " +
			"so that a resumed upgrade arrives at the same generation again.",
		"Fails, naming the group, when a tag is missing or is not a whole number. Makes no call to AWS.",
	},
	Examples: `
- name: Find the generations of one node group
  ec2_asg_facts:
    tags: {cluster: production, node-group: compute}
  register: asgs

- name: Choose the next serial
  scale_groups_serial:
    groups: "{{ asgs.results }}"
    upgrade: true
  register: next
`,
	ForgivingLists: true,
	Read:           read,
}

func read(_ context.Context, p params) (*result, error) {
	if len(p.Groups) == 0 {
		return &result{Serial: 1}, nil
	}
	lowest := int64(math.MaxInt64)
	for i, fields := range p.Groups {
		group := gjson.ParseBytes(ansiblemod.Marshal(fields))
		serial, err := serialOf(group)
		if err != nil {
			if name := group.Get("auto_scaling_group_name"); name.Exists() {
				return nil, fmt.Errorf("the group %q %w", name, err)
			}
			return nil, fmt.Errorf("groups[%d] %w", i, err)
		}
		lowest = min(lowest, serial)
	}
	if p.Upgrade {
		lowest++
	}
	return &result{Serial: lowest}, nil
}

// serialOf reads tags as ec2_asg_facts gives them, as ec2_asg does, or as a dictionary.
func serialOf(group gjson.Result) (int64, error) {
	for _, path := range []string{`tags.#(key=="%s").value`, `tags.#(Key=="%s").Value`, `tags.%s`} {
		if value := group.Get(fmt.Sprintf(path, serialTag)); value.Exists() {
			// 62 bits leave room to add one.
			serial, err := strconv.ParseUint(strings.TrimSpace(value.String()), 10, 62)
			if err != nil {
				return 0, fmt.Errorf("has the %s tag %q, which is not a whole number", serialTag, value)
			}
			return int64(serial), nil
		}
	}
	return 0, fmt.Errorf("has no %s tag", serialTag)
}
