package ec2securitygroup

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

type result struct {
	*Group
	GroupID *string `json:"group_id" doc:"Id of the group. It is null after state=absent, and a placeholder when check mode would create the group."`
}

// Group is a group as AWS lists it. In check mode, an existing group has the rules that it still has.
type Group struct {
	types.SecurityGroup
	Tags map[string]string `json:"tags" returned:"when the group exists" doc:"The group's tags."`
}

func (*keeper) Result(_ context.Context, _, after *state) (*result, error) {
	if after == nil || after.id() == "" {
		return &result{}, nil
	}
	return &result{Group: &Group{SecurityGroup: after.stored, Tags: after.tags}, GroupID: after.stored.GroupId}, nil
}

// side is one side of the diff.
type side struct {
	Name        string            `json:"group_name"`
	Description string            `json:"description"`
	Inbound     []string          `json:"rules"`
	Outbound    []string          `json:"rules_egress"`
	Tags        map[string]string `json:"tags"`
}

func (k *keeper) View(s *state) any {
	return side{
		Name:        aws.ToString(s.stored.GroupName),
		Description: aws.ToString(s.stored.Description),
		Inbound:     k.lines(s.rules[inbound]),
		Outbound:    k.lines(s.rules[outbound]),
		Tags:        s.tags,
	}
}

// lines gives a line a rule. A group that the task names is shown by that name, as it may have no id yet.
func (k *keeper) lines(rules ruleSet) []string {
	names := map[string]string{}
	for name, id := range k.ids {
		names[id] = name
	}
	var lines []string
	for r, d := range rules {
		r.source = cmp.Or(names[r.source], r.source)
		line := r.String()
		if d.description != "" {
			line += " (" + d.description + ")"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}
