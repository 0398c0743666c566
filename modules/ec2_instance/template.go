package ec2instance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// specification names the template by its id or its name. EC2 refuses both.
func (t *template) specification() *types.LaunchTemplateSpecification {
	if t == nil {
		return nil
	}
	if t.ID != "" {
		return &types.LaunchTemplateSpecification{LaunchTemplateId: &t.ID, Version: instances.Given(t.Version)}
	}
	return &types.LaunchTemplateSpecification{LaunchTemplateName: &t.Name, Version: instances.Given(t.Version)}
}

// readTemplate returns the version that the task launches from. It is nil if
// the task names no template, or one that does not exist, for which it plans a failure.
func (r *planner) readTemplate(ctx context.Context) (*types.LaunchTemplateVersion, error) {
	t := r.params.Template
	if t == nil {
		return nil, nil
	}
	named := t.specification()
	out, err := ec2x.DescribeTemplateVersion(ctx, r.fleet.Client, named.LaunchTemplateId, named.LaunchTemplateName, cmp.Or(t.Version, "$Default"))
	if launchconfig.IsTemplateMissing(err) || err == nil && len(out.LaunchTemplateVersions) == 0 {
		r.fleet.PlanFailure(ctx, fmt.Errorf("launch template %q does not exist", cmp.Or(t.ID, t.Name)))
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read launch template %q: %w", cmp.Or(t.ID, t.Name), err)
	}
	return &out.LaunchTemplateVersions[0], nil
}

// templateInterfaces returns the template's network interfaces in the form of a launch, whose fields have the same names.
func (r *planner) templateInterfaces(ctx context.Context) (interfaces []types.InstanceNetworkInterfaceSpecification, err error) {
	version, err := r.readTemplate(ctx)
	if version == nil || version.LaunchTemplateData == nil {
		return nil, err
	}
	text, err := json.Marshal(version.LaunchTemplateData.NetworkInterfaces)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &interfaces)
	return interfaces, err
}
