// Package scalingfake adds scaling policies and scheduled actions to the groups of asgfake. It stores them, and never scales a group.
//
// It is written from AWS's documents. [G] marks a comment in the AWS SDK for Go, [M] the API model,
// and [U] the Amazon EC2 Auto Scaling User Guide. The wording of errors is mostly our own.
package scalingfake

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/cloudwatchfake"
)

// Service holds the rules of an account's groups.
type Service struct {
	account *awstest.Account
	groups  *asgfake.Cloud
	alarms  *cloudwatchfake.Service
	rules   map[*asgfake.Group]*Rules
}

// Rules are one group's policies and scheduled actions, by name.
type Rules struct {
	Policies map[string]*types.ScalingPolicy
	Actions  map[string]*types.ScheduledUpdateGroupAction
}

// Of returns the account's service, which it adds on first use.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service {
		return &Service{account: a, groups: asgfake.Of(a), alarms: cloudwatchfake.Of(a), rules: map[*asgfake.Group]*Rules{}}
	})
}

// Rules returns the rules of a group that exists.
func (s *Service) Rules(group string) *Rules {
	g := s.groups.Groups[group]
	if s.rules[g] == nil {
		s.rules[g] = &Rules{Policies: map[string]*types.ScalingPolicy{}, Actions: map[string]*types.ScheduledUpdateGroupAction{}}
	}
	return s.rules[g]
}

func (s *Service) find(group *string) (*Rules, error) {
	if _, err := s.groups.Group(group); err != nil {
		return nil, err
	}
	return s.Rules(*group), nil
}

// CatchUp drops the rules of groups that are gone, and moves scheduled actions on.
func (s *Service) CatchUp() {
	for g, rules := range s.rules {
		if s.groups.Groups[*g.AutoScalingGroupName] != g {
			for _, policy := range rules.Policies {
				s.detach(policy)
			}
			delete(s.rules, g)
		}
		rules.advance()
	}
}

var paging = awstest.Paging{Usual: 50, Most: 100, Code: "ValidationError"} // [G]

// list returns copies of the rules with these names, in one group or in all. Unknown names are ignored [G].
func list[Rule any](s *Service, group *string, names []string, of func(*Rules) map[string]*Rule) ([]Rule, error) {
	if len(names) > 50 {
		return nil, invalid("The number of names exceeds the limit of 50")
	}
	groups := slices.Sorted(maps.Keys(s.groups.Groups))
	if group != nil {
		if s.groups.Groups[*group] == nil {
			return nil, invalid("Group %s not found", *group)
		}
		groups = []string{*group}
	}
	found := []Rule{}
	for _, group := range groups {
		rules := of(s.Rules(group))
		for _, name := range slices.Sorted(maps.Keys(rules)) {
			if len(names) == 0 || slices.Contains(names, name) {
				found = append(found, awstest.Copy[Rule](rules[name]))
			}
		}
	}
	return found, nil
}

func (s *Service) newARN(kind, group, key, name string) *string {
	return new(fmt.Sprintf("arn:aws:autoscaling:%s:%s:%s:%s:autoScalingGroupName/%s:%s/%s",
		awstest.Region, awstest.AccountID, kind, s.account.NextUUID(), group, key, name))
}

func invalid(format string, args ...any) error {
	return awstest.Refusal("ValidationError", format, args...)
}
