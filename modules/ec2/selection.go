package ec2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (p *params) selection(ctx context.Context) (s instances.Selection, err error) {
	switch {
	case p.State == absent:
		err = p.selectToTerminate(ctx, &s)
	case p.State != present:
		err = p.selectByIDsAndTags(ctx, &s)
	case p.ExactCount != nil:
		err = p.selectToCount(ctx, &s)
	case p.ID != "":
		err = s.Narrow(ctx, "id", "client-token", p.ID)
	default:
		s.Nothing = true // each run launches
	}
	return s, err
}

func (p *params) selectToTerminate(ctx context.Context, s *instances.Selection) error {
	if err := s.SetIDs(ctx, p.InstanceIDs); err != nil {
		return err
	}
	if len(s.IDs) == 0 {
		return errors.New("state=absent needs at least one id in instance_ids")
	}
	s.States = instances.Running.Values()
	return nil
}

func (p *params) selectByIDsAndTags(ctx context.Context, s *instances.Selection) error {
	if err := s.SetIDs(ctx, p.InstanceIDs); err != nil {
		return err
	}
	if len(s.IDs) == 0 && len(p.Tags) == 0 {
		return fmt.Errorf("state=%s needs instance_ids or instance_tags", p.State)
	}
	if s.Nothing {
		query.WarnEmpty(ctx, "instance_ids")
	}
	s.Tags = p.Tags
	return s.Narrow(ctx, "id", "client-token", p.ID)
}

func (p *params) selectToCount(ctx context.Context, s *instances.Selection) error {
	filters, err := countFilters(p.CountTag)
	if err != nil {
		return fmt.Errorf("exact_count needs count_tag to say which instances count, but %w", err)
	}
	for _, filter := range filters {
		if err := s.AddFilter(ctx, filter); err != nil {
			return fmt.Errorf("count_tag: %w", err)
		}
	}
	return errors.Join(
		s.Narrow(ctx, "vpc_subnet_id", "subnet-id", p.Subnet),
		s.Narrow(ctx, "zone", "availability-zone", p.Zone),
		s.Narrow(ctx, "id", "client-token", p.ID),
	)
}

var errEmpty = errors.New("it is missing, empty or has an empty item")

// countFilters reads count_tag. It returns at least one filter, or an error.
func countFilters(value any) ([]types.Filter, error) {
	if text, isText := value.(string); isText {
		literal, err := ansiblemod.Literal(strings.TrimSpace(text))
		switch {
		case err == nil:
			value = literal
		case strings.ContainsAny(text, "{["):
			return nil, fmt.Errorf("%q is not a valid dictionary or list", text)
		}
	}
	var filters []types.Filter
	for _, item := range query.Values(value) {
		more, err := itemFilters(item)
		if err != nil {
			return nil, err
		}
		filters = append(filters, more...)
	}
	if len(filters) == 0 {
		return nil, errEmpty
	}
	return filters, nil
}

func itemFilters(item any) ([]types.Filter, error) {
	switch item := item.(type) {
	case bool, []any:
		return nil, fmt.Errorf("%s is neither a tag's name nor a dictionary", ansiblemod.Text(item))
	case map[string]any:
		if len(item) == 0 {
			return nil, errEmpty
		}
		var filters []types.Filter
		for _, name := range slices.Sorted(maps.Keys(item)) {
			filters = append(filters, ec2x.Filter("tag:"+name, tagValues(item[name])...))
		}
		return filters, nil
	}
	name := ansiblemod.Text(item)
	_, isText := item.(string)
	switch {
	case strings.TrimSpace(name) == "":
		return nil, errEmpty
	case !isText:
		return nil, fmt.Errorf("%s is a number. For a tag of that name, write {'%[1]s': '*'}", name)
	case strings.ContainsAny(name, "*?"):
		return []types.Filter{ec2x.Filter("tag-key", name)}, nil
	}
	return []types.Filter{ec2x.Filter("tag:"+name, "*")}, nil
}

// tagValues reads null, false and 0 as the empty text, as the original module did.
func tagValues(value any) []string {
	if _, isText := value.(string); !isText && slices.Contains([]string{"", "False", "0"}, ansiblemod.Text(value)) {
		return []string{""}
	}
	var values []string
	for _, item := range query.Values(value) {
		values = append(values, ansiblemod.Text(item))
	}
	return values
}
