package ec2lc

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// state is what there is, or should be, under the task's name.
//
// Find returns one even when there is no launch configuration, because a creation
// must still know whether the name is free for a launch template.
type state struct {
	// config is what a group would get for the name, or nil. When both kinds exist, that is the template.
	config *launchconfig.Configuration
	// kind is that of config. For one that is yet to be created it may be auto, until AWS decides.
	kind string
	// found is all that AWS listed under the name.
	found launchconfig.Found

	// Only a wanted state has these two.
	// toCreate says that config does not exist yet.
	toCreate bool
	// drift names the options that an existing config does not follow.
	drift []string
}

func (k keeper) Find(ctx context.Context) (*state, error) {
	if k.options.absent() {
		return find(ctx, k.cfg, k.options.Name)
	}
	// Want needs the security groups. Looking them up now saves waiting for AWS twice.
	var have *state
	err := awsx.Together(ctx, func(context.Context) error {
		_, err := k.securityGroups()
		return err
	}, func(ctx context.Context) (err error) {
		have, err = find(ctx, k.cfg, k.options.Name)
		return err
	})
	return have, err
}

func find(ctx context.Context, cfg aws.Config, name string) (*state, error) {
	found, err := launchconfig.Find(ctx, cfg, name)
	if err != nil {
		return nil, err
	}
	if found.Template != nil {
		config, err := found.Template.Read(ctx, cfg)
		if err != nil {
			return nil, err
		}
		if config != nil {
			return &state{config: config, kind: kindTemplate, found: found}, nil
		}
	}
	if found.Configuration != nil {
		config := &launchconfig.Configuration{LaunchConfiguration: *found.Configuration}
		return &state{config: config, kind: kindConfiguration, found: found}, nil
	}
	return &state{found: found}, nil
}

// Pending is for a creation. A deletion has its own wait.
func (k keeper) Pending(_, want, now *state) string {
	if now.config == nil || want.kind == kindTemplate && now.kind != kindTemplate {
		return "AWS does not list launch configuration " + k.options.Name + " yet"
	}
	return ""
}
