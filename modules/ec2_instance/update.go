package ec2instance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planUpdates changes the instances that exist. It returns the ids of those that it stops for that.
func (r *planner) planUpdates(ctx context.Context, list []*types.Instance) (map[string]bool, error) {
	p := r.params
	if err := r.planTags(list); err != nil {
		return nil, err
	}
	attributes := instances.Attributes{TerminationProtection: p.TerminationProtection, SourceDestCheck: p.SourceDestCheck, Groups: p.groupsOf(p.primary())}
	changes, err := r.fleet.PlanAttributes(ctx, list, attributes)
	if err != nil {
		return nil, err
	}
	r.changes = changes
	for _, i := range list {
		r.warnOfFixedSettings(ctx, i)
		r.planMetadata(i)
		r.planAttachments(i)
		if err := r.planProfile(ctx, i); err != nil {
			return nil, err
		}
	}
	return r.planStoppedChanges(ctx, list)
}

// planTags makes one call for all the instances that need the same change.
func (r *planner) planTags(list []*types.Instance) error {
	p := r.params
	given := p.tags()
	if given == nil {
		return nil
	}
	type batch struct {
		have, want map[string]string
		ids        []string
	}
	var batches []*batch
	byChange := map[string]*batch{}
	for _, i := range list {
		have := instances.TagsField.Read(i)
		want := resource.WantTags(have, given, p.PurgeTags && p.Tags != nil)
		if !instances.Differs(r.fleet, i, instances.TagsField, want) {
			continue
		}
		if err := resource.CheckTagCount("tags of "+*i.InstanceId, want); err != nil {
			return err
		}
		set, remove := resource.DiffTags(have, want)
		change := fmt.Sprintf("%q %q %d", set, remove, len(have)) // the number of tags decides the order of the calls
		if byChange[change] == nil {
			byChange[change] = &batch{have: have, want: want}
			batches = append(batches, byChange[change])
		}
		byChange[change].ids = append(byChange[change].ids, *i.InstanceId)
	}
	for _, b := range batches {
		ec2x.PlanTags(&r.fleet.Steps, r.fleet.Client, strings.Join(b.ids, ", "), b.have, b.want, b.ids...)
	}
	return nil
}

func (r *planner) warnOfFixedSettings(ctx context.Context, i *types.Instance) {
	p := r.params
	if public := p.primary().PublicIP; public != nil && instances.State(i) == instances.Running && *public != (i.PublicIpAddress != nil) {
		ansiblemod.Warnf(ctx, "assign_public_ip applies only at launch, and an instance that exists differs from it.")
	}
	if cpu := i.CpuOptions; p.CPU != nil && cpu != nil && *p.CPU != (cpuOptions{aws.ToInt32(cpu.CoreCount), aws.ToInt32(cpu.ThreadsPerCore)}) {
		ansiblemod.Warnf(ctx, "cpu_options apply only at launch, and an instance that exists differs from them.")
	}
}

var metadataField = instances.Field[metadataOptions]{Name: "metadata_options", Read: func(i *types.Instance) metadataOptions {
	m := i.MetadataOptions
	if m == nil {
		return metadataOptions{}
	}
	return metadataOptions{
		Endpoint: string(m.HttpEndpoint),
		HopLimit: m.HttpPutResponseHopLimit,
		Tokens:   string(m.HttpTokens),
		IPv6:     string(m.HttpProtocolIpv6),
		Tags:     string(m.InstanceMetadataTags),
	}
}}

func (r *planner) planMetadata(i *types.Instance) {
	given := r.params.Metadata
	if given == nil {
		return
	}
	want := given.over(metadataField.Read(i))
	if !instances.Differs(r.fleet, i, metadataField, want) {
		return
	}
	r.addSettled(i, "set the metadata options of", func(ctx context.Context) error {
		_, err := r.fleet.Client.ModifyInstanceMetadataOptions(ctx, &ec2.ModifyInstanceMetadataOptionsInput{
			InstanceId:              i.InstanceId,
			HttpEndpoint:            types.InstanceMetadataEndpointState(want.Endpoint),
			HttpProtocolIpv6:        types.InstanceMetadataProtocolState(given.IPv6),
			HttpPutResponseHopLimit: given.HopLimit,
			HttpTokens:              types.HttpTokensState(want.Tokens),
			InstanceMetadataTags:    types.InstanceMetadataTagsState(given.Tags),
		})
		return err
	})
}

var interfacesField = instances.Field[[]string]{Name: "network_interfaces", Read: func(i *types.Instance) []string {
	var ids []string
	for _, attached := range i.NetworkInterfaces {
		ids = append(ids, aws.ToString(attached.NetworkInterfaceId))
	}
	return sets.Sorted(ids)
}}

// planAttachments attaches the interfaces that an instance lacks. It detaches none.
func (r *planner) planAttachments(i *types.Instance) {
	if len(r.params.Attachments) == 0 {
		return
	}
	have := interfacesField.Read(i)
	want := have
	for _, a := range r.params.Attachments {
		if slices.Contains(have, a.ID) {
			continue
		}
		want = sets.Sorted(want, []string{a.ID})
		attach := func(ctx context.Context) error {
			input := &ec2.AttachNetworkInterfaceInput{InstanceId: i.InstanceId, NetworkInterfaceId: &a.ID, DeviceIndex: &a.Index}
			_, err := r.fleet.Client.AttachNetworkInterface(ctx, input)
			return err
		}
		attached := func(ctx context.Context) (bool, error) {
			now, err := r.fleet.Reread(ctx, *i.InstanceId)
			return now != nil && slices.Contains(interfacesField.Read(now), a.ID), err
		}
		r.addSettled(i, "attach "+a.ID+" to", func(ctx context.Context) error { return awsx.Once(ctx, attach, attached) })
	}
	instances.Differs(r.fleet, i, interfacesField, want)
}

// addSettled adds a step that EC2 refuses while the instance is pending or stopping.
func (r *planner) addSettled(i *types.Instance, action string, write func(context.Context) error) {
	r.fleet.Steps.Add(func(ctx context.Context) error {
		if err := r.fleet.Settle(ctx, *i.InstanceId); err != nil {
			return err
		}
		return write(ctx)
	}, "%s %s", action, *i.InstanceId)
}
