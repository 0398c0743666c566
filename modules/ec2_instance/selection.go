package ec2instance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const noSelector = "the task does not identify its instances. Give instance_ids, a name, or a filter other than the state"

// chooseSelection fills in the fleet's selection.
func (r *planner) chooseSelection(ctx context.Context) error {
	p, s := r.params, &r.fleet.Selection
	if err := s.SetIDs(ctx, p.InstanceIDs); err != nil {
		return err
	}
	if s.Nothing {
		if !p.canLaunch() {
			query.WarnEmpty(ctx, "instance_ids")
			return nil
		}
		// The other options still keep the task from launching on every run.
		s.Nothing = false
		s.Vague = "instance_ids is empty. Give it a value, or leave it out"
	}
	switch {
	case len(p.Filters) > 0:
		return r.selectByFilters(ctx)
	case len(s.IDs) > 0:
		return nil
	}
	r.doubtIfEmpty(ctx, "filters")
	return r.selectByOptions(ctx)
}

// doubtIfEmpty makes the selection vague if the task wrote one of the options empty. A dot leads into an option.
func (r *planner) doubtIfEmpty(ctx context.Context, options ...string) {
	for _, option := range options {
		if ansiblemod.WrittenEmpty(ctx, option) {
			r.fleet.Selection.Vague = option + " is empty. Give it a value, or leave it out"
		}
	}
}

func (r *planner) selectByFilters(ctx context.Context) error {
	s := &r.fleet.Selection
	dashed, err := r.params.Filters.Dashed()
	if err != nil {
		return err
	}
	filters, err := dashed.List()
	if err != nil {
		return err
	}
	beyondState := len(s.IDs) > 0
	for _, filter := range filters {
		if err := s.AddFilter(ctx, filter); err != nil {
			return err
		}
		beyondState = beyondState || !strings.HasPrefix(*filter.Name, "instance-state-")
	}
	if !beyondState {
		s.Vague = noSelector
	}
	return nil
}

// selectByOptions selects by name, network and image together.
func (r *planner) selectByOptions(ctx context.Context) error {
	p, s := r.params, &r.fleet.Selection
	name, written := p.tags()["Name"]
	named := strings.TrimSpace(name) != ""
	switch {
	case named:
		s.Tags = map[string]string{"Name": name}
	case written || ansiblemod.WrittenEmpty(ctx, "name"):
		return errors.New("the name is empty, so it selects nothing. Give it a value, or select by instance_ids or filters")
	case len(p.Attachments) > 0:
	case p.ImageID == "" && p.Template == nil:
		return errors.New(noSelector)
	case p.Count != nil && p.State != absent:
		s.Nothing = true // what matched would be strangers, and the task launches anyway
		return nil
	default:
		s.Vague = noSelector
		if err := r.narrowToTemplate(ctx); err != nil {
			return err
		}
	}
	r.doubtIfEmpty(ctx, "image", "image.id")
	imageID := p.ImageID
	// An instance has the id that the parameter held at its launch. A filter would miss it, and each run would launch again.
	if named && strings.HasPrefix(imageID, "resolve:ssm:") {
		imageID = ""
		s.Vague = "image_id names a parameter, so it cannot tell instances apart. Select by instance_ids or filters"
	}
	if err := s.Narrow(ctx, "image_id", "image-id", imageID); err != nil {
		return err
	}
	return r.narrowToNetwork(ctx, named)
}

// narrowToTemplate keeps a task that has only a template from taking every instance of the region for its own.
func (r *planner) narrowToTemplate(ctx context.Context) error {
	version, err := r.readTemplate(ctx)
	if version != nil {
		r.fleet.Selection.Tags = map[string]string{"aws:ec2launchtemplate:id": *version.LaunchTemplateId}
	} else if r.params.Template != nil {
		r.fleet.Selection.Tags = map[string]string{"aws:ec2launchtemplate:id": ""} // no instance has that
	}
	return err
}

func (r *planner) narrowToNetwork(ctx context.Context, named bool) error {
	p, s := r.params, &r.fleet.Selection
	if err := s.Narrow(ctx, "vpc_subnet_id", "subnet-id", p.subnet()); err != nil {
		return err
	}
	if named && p.subnet() != "" {
		return nil // interfaces do not select, so that the task can attach them
	}
	if len(p.Attachments) > 0 {
		var ids []string
		for _, existing := range p.Attachments {
			ids = append(ids, existing.ID)
		}
		if slices.ContainsFunc(ids, isNoInterfaceID) {
			return fmt.Errorf("each network interface needs an id such as eni-0123456789abcdef0, but they are %q", ids)
		}
		s.Filters = append(s.Filters, ec2x.Filter("network-interface.network-interface-id", ids...))
		return nil
	}
	if p.subnet() != "" {
		return nil
	}
	r.doubtIfEmpty(ctx, "network_interfaces", "network_interfaces.0", "network_interfaces.subnet_id", "network_interfaces_ids")
	r.doubtIfEmpty(ctx, "network", "network.subnet_id", "network.interfaces", "network.interfaces.0", "network.interfaces.subnet_id")
	if p.Template != nil {
		return nil
	}
	r.doubtIfEmpty(ctx, "availability_zone", "placement", "placement.availability_zone")
	subnet, err := r.defaultSubnet(ctx)
	s.Filters = append(s.Filters, ec2x.Filter("subnet-id", subnet))
	return err
}

func isNoInterfaceID(id string) bool {
	return !strings.HasPrefix(id, "eni-") || strings.ContainsAny(id, "*?")
}
