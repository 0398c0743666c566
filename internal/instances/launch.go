package instances

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Launch is a task's new instances.
type Launch struct {
	// Request lacks the counts. It has a client token only if the user chose one.
	Request *ec2.RunInstancesInput
	Count   int
	// Always says that each run launches. Otherwise the launch makes up for what the selection lacks, and happens once.
	Always bool
	// SpotTimeout is how long to go on asking while EC2 has no Spot capacity at the price.
	SpotTimeout time.Duration
	// SourceDestCheck, if false, is turned off after the launch, whose request has no place for it.
	SourceDestCheck *bool
	// Stop has the instances stopped once they run.
	Stop bool
}

// UserData encodes a script for a request, and keeps it out of the task's output.
func UserData(ctx context.Context, text string) (*string, error) {
	if text == "" {
		return nil, nil
	}
	encoded := new(base64.StdEncoding.EncodeToString([]byte(text)))
	launchconfig.ConcealUserData(ctx, encoded)
	return encoded, launchconfig.CheckUserDataSize(int64(len(text)))
}

// Profile names an instance profile in a request. It is nil for "".
func Profile(nameOrARN string) *types.IamInstanceProfileSpecification {
	switch {
	case nameOrARN == "":
		return nil
	case strings.HasPrefix(nameOrARN, "arn:"), ansiblemod.HasPlaceholder(nameOrARN):
		return &types.IamInstanceProfileSpecification{Arn: &nameOrARN}
	}
	return &types.IamInstanceProfileSpecification{Name: &nameOrARN}
}

// Given returns nil for an empty option, which a request must leave out.
func Given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// CountStarting adds to the matches the pending instances of an earlier run of this
// task. Without it, a task that counts only running instances would launch them again.
func (f *Fleet) CountStarting() {
	prefix := f.Selection.tokenPrefix()
	f.Matches = Where(f.found, func(i *types.Instance) bool {
		_, ours := launchNumber(i, prefix)
		return f.Selection.counts(State(i)) || ours && f.Selection.counts(Running) && State(i) == Pending
	})
}

// PlanLaunch adds the steps that launch instances and bring them to their state.
func (f *Fleet) PlanLaunch(l Launch) error {
	if f.Selection.Nothing && !l.Always {
		return errors.New("an empty list matches no instance, so each run would launch again. Give it a value, or leave it out")
	}
	if err := checkAddresses(l); err != nil {
		return err
	}
	run := &launcher{Launch: l, fleet: f, prefix: f.Selection.tokenPrefix(), tags: map[string]string{}}
	for _, specification := range l.Request.TagSpecifications {
		if specification.ResourceType == types.ResourceTypeInstance {
			run.tags = ec2x.Tags(specification.Tags)
		}
	}
	// A task that can never find its instances launches on every run. A template may add the tags that are missing.
	if l.Request.ClientToken == nil && l.Request.LaunchTemplate == nil && f.Selection.WouldMiss(run.tags) {
		run.Always = true
	}
	end := Running
	if l.Stop {
		end = Stopped
	}
	f.diff.launches = l.Count
	f.diff.launched = view{StateField.Name: end, TagsField.Name: run.tags}
	if l.Request.InstanceType != "" {
		f.diff.launched[TypeField.Name] = l.Request.InstanceType
	}

	subject := "1 instance"
	if l.Count > 1 {
		subject = fmt.Sprintf("%d instances", l.Count)
	}
	f.Steps.Add(run.launch, "launch %s", subject)
	if on := l.SourceDestCheck; on != nil && !*on {
		f.Steps.Add(run.turnOffSourceDestCheck, "turn off the source and destination check of the new instances")
	}
	if l.Stop {
		f.Steps.Add(func(ctx context.Context) error { return f.stop(ctx, f.Launched) }, "stop the new instances")
	}
	if f.Wait {
		f.Steps.Await(func(ctx context.Context) error { return f.await(ctx, f.Launched, end) }, "wait for the new instances to be %s", end)
	}
	return nil
}

// checkAddresses refuses what only one instance can have, by the SDK's comments on RunInstancesInput.
func checkAddresses(l Launch) error {
	fixed := l.Request.PrivateIpAddress != nil
	for _, n := range l.Request.NetworkInterfaces {
		fixed = fixed || n.PrivateIpAddress != nil || n.NetworkInterfaceId != nil || len(n.PrivateIpAddresses)+len(n.Ipv6Addresses) > 0
		if n.AssociatePublicIpAddress != nil && len(l.Request.NetworkInterfaces) > 1 {
			return errors.New("assign_public_ip needs a single network interface")
		}
	}
	if fixed && l.Count > 1 {
		return fmt.Errorf("%d instances cannot share a fixed address or an existing network interface", l.Count)
	}
	return nil
}
