package ec2instance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

var ebsOptimizedField = instances.Field[bool]{Name: "ebs_optimized", Read: func(i *types.Instance) bool { return aws.ToBool(i.EbsOptimized) }}

// planStoppedChanges plans what EC2 changes only on a stopped instance, and returns the ids of those concerned.
func (r *planner) planStoppedChanges(ctx context.Context, list []*types.Instance) (map[string]bool, error) {
	p, f := r.params, r.fleet
	concerned := map[string]bool{}
	var interrupted []*types.Instance // by a stop that the task's state does not ask for
	for _, i := range list {
		var changes []*ec2.ModifyInstanceAttributeInput
		var names []string
		resizes := p.InstanceType != "" && instances.Differs(f, i, instances.TypeField, p.InstanceType)
		if resizes {
			changes = append(changes, &ec2.ModifyInstanceAttributeInput{InstanceId: i.InstanceId, InstanceType: &types.AttributeValue{Value: &p.InstanceType}})
			names = append(names, "type")
		}
		if p.EBSOptimized != nil && instances.Differs(f, i, ebsOptimizedField, *p.EBSOptimized) {
			changes = append(changes, &ec2.ModifyInstanceAttributeInput{InstanceId: i.InstanceId, EbsOptimized: &types.AttributeBooleanValue{Value: p.EBSOptimized}})
			names = append(names, "EBS optimisation")
		}
		if len(changes) == 0 {
			concerned[*i.InstanceId] = r.planResumption(i)
			continue
		}
		if instances.Heading(i) == instances.Running && p.State != stopped && !p.restarts() {
			if !resizes {
				return nil, fmt.Errorf("ebs_optimized can change only while %s is stopped. Use state=stopped or state=restarted", *i.InstanceId)
			}
			interrupted = append(interrupted, i)
		}
		concerned[*i.InstanceId] = true
		r.changes = append(r.changes, changes...)
		planChanges := func() { f.PlanWhileStopped(i, p.endState(i), strings.Join(names, " and "), changes) }
		// With any other state, a rerun knows where the instance should end.
		if p.State == present && instances.Heading(i) == instances.Running {
			f.PlanMarked(i, planChanges)
		} else {
			planChanges()
			f.PlanUnmark(i)
		}
	}
	return concerned, r.checkInterruption(ctx, interrupted)
}

// planResumption ends a resize that was killed after its change. It reports whether that starts the instance.
func (r *planner) planResumption(i *types.Instance) (starts bool) {
	p, f := r.params, r.fleet
	if p.State == present && p.InstanceType == "" {
		return false // the mark is for the task that resizes
	}
	starts = p.State == present && instances.StoppedByResize(i)
	if starts {
		f.PlanState([]*types.Instance{i}, instances.Running)
	}
	f.PlanUnmark(i)
	return starts
}

// endState is the state in which the task leaves an instance.
func (p *params) endState(i *types.Instance) types.InstanceStateName {
	switch p.State {
	case present:
		if instances.StoppedByResize(i) {
			return instances.Running
		}
		return instances.Heading(i)
	case stopped:
		return instances.Stopped
	}
	return instances.Running
}

// checkInterruption refuses a resize that would cost an instance or its data. It also finds a mistyped type before the stop.
func (r *planner) checkInterruption(ctx context.Context, list []*types.Instance) error {
	if len(list) == 0 {
		return nil
	}
	names := []types.InstanceType{types.InstanceType(r.params.InstanceType)}
	for _, i := range list {
		names = append(names, i.InstanceType)
	}
	out, err := r.fleet.Client.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: sets.Sorted(names)})
	if err != nil {
		return fmt.Errorf("look up the instance types: %w", err)
	}
	for _, i := range list {
		hasStore := slices.ContainsFunc(out.InstanceTypes, func(t types.InstanceTypeInfo) bool {
			return t.InstanceType == i.InstanceType && aws.ToBool(t.InstanceStorageSupported)
		})
		const refusal = "a new instance_type needs a stop of %s, which would %s. If you mean that, use state=restarted or state=stopped"
		if group := ec2x.Tags(i.Tags)["aws:autoscaling:groupName"]; group != "" {
			return fmt.Errorf(refusal, *i.InstanceId, fmt.Sprintf("make its Auto Scaling group %q replace it", group))
		}
		if hasStore || i.RootDeviceType == types.DeviceTypeInstanceStore {
			return fmt.Errorf(refusal, *i.InstanceId, "wipe its instance store")
		}
	}
	return nil
}
