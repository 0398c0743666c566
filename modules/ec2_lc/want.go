package ec2lc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Want keeps what exists, since a launch configuration cannot be changed.
// The exception is kind=launch_template, which adds a template beside a real one.
func (k keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if err := k.checkDenial(ctx, have.found); err != nil {
		return nil, err
	}
	if p.absent() {
		return nil, nil
	}
	groups, err := k.securityGroups()
	if err != nil {
		return nil, err
	}
	request := k.request
	request.SecurityGroups = groups.ids

	migrating := p.Kind == kindTemplate && have.kind == kindConfiguration
	if have.config != nil && !migrating {
		return p.keepExisting(ctx, have, request), nil
	}
	// These stop only a creation. What exists may date from before they arose.
	if err := errors.Join(groups.unusable, launchconfig.CheckVolumeKeys(p.Volumes)); err != nil {
		return nil, err
	}
	if !p.complete() && given(p.InstanceID) == nil {
		return nil, fmt.Errorf("creating launch configuration %s needs image_id and instance_type, or instance_id", p.Name)
	}
	if migrating {
		if drift := p.drift(have.config.LaunchConfiguration, request); len(drift) > 0 {
			ansiblemod.Warnf(ctx, "The launch template for %s follows this task, and differs from the launch configuration of that name in: %s.",
				p.Name, strings.Join(drift, ", "))
		}
	}
	return &state{config: &launchconfig.Configuration{LaunchConfiguration: request}, kind: p.Kind, toCreate: true}, nil
}

// checkDenial decides whether a task that may not list launch templates can go on without.
func (k keeper) checkDenial(ctx context.Context, found launchconfig.Found) error {
	if found.Denied == nil || k.options.Kind == kindTemplate {
		return found.Denied
	}
	return launchconfig.CheckNoStandIn(ctx, k.cfg, []string{k.options.Name}, found.Denied)
}

// keepExisting returns have with its drift, and warns if there is any.
func (p params) keepExisting(ctx context.Context, have *state, request astypes.LaunchConfiguration) *state {
	if have.kind == kindTemplate { // templates have no ClassicLink
		request.ClassicLinkVPCId = nil
		request.ClassicLinkVPCSecurityGroups = nil
	}
	want := *have
	want.drift = p.drift(have.config.LaunchConfiguration, request)
	if p.Kind != kindAuto && p.Kind != have.kind {
		want.drift = append(want.drift, "kind")
	}
	if len(want.drift) > 0 {
		ansiblemod.Warnf(ctx, "Launch configuration %s exists and cannot be changed, but differs from this task in: %s. Use a new name to apply them.",
			p.Name, strings.Join(want.drift, ", "))
	}
	return &want
}
