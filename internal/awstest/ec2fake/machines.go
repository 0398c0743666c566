package ec2fake

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Machines launches, stops and terminates the Service's Instances, by "Amazon EC2
// instance state changes" in EC2's guide. It does not know the instances of Auto Scaling groups.
type Machines struct {
	// Transition is how long an instance is pending, stopping or shutting down.
	Transition time.Duration
	// Lag is how long reads show an instance as it was before a write. The instances
	// of one launch appear one by one over that time ("Eventual consistency in the Amazon EC2 API").
	Lag time.Duration
	// ReplayTerminated chooses between EC2's two answers to the token of terminated instances:
	// the instances ("Ensuring idempotency in Amazon EC2 API requests"), or IdempotentInstanceTerminated.
	ReplayTerminated bool
	// ReplayUnchanged answers a used token with the first reply as it was. That page says only that a reply might be updated.
	ReplayUnchanged bool

	ec2       *Service
	templates *LaunchTemplates
	records   map[string]*Machine
	launches  map[string]launch // by client token
}

// Machine is what EC2 knows of an instance beside what DescribeInstances shows.
type Machine struct {
	Protected bool
	// Request launched it. It is nil for one that a test added.
	Request *ec2.RunInstancesInput

	entered     time.Time // when it entered its state
	association *string   // of its instance profile
	// stale is what reads show until fresh. It is nil if they show nothing.
	stale *types.Instance
	fresh time.Time
}

// stateCodes are from the SDK's comment on InstanceState.
var stateCodes = map[types.InstanceStateName]int32{"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48, "stopping": 64, "stopped": 80}

var nextStates = map[types.InstanceStateName]types.InstanceStateName{"pending": "running", "stopping": "stopped", "shutting-down": "terminated"}

// MachinesOf returns the account's Machines, which it adds on first use.
func MachinesOf(a *awstest.Account) *Machines {
	return awstest.Service(a, func() *Machines {
		return &Machines{Transition: 20 * time.Second, ec2: Of(a), templates: TemplatesOf(a), records: map[string]*Machine{}, launches: map[string]launch{}}
	})
}

// Machine returns the record of an instance.
func (m *Machines) Machine(id string) *Machine {
	if m.records[id] == nil {
		m.records[id] = &Machine{}
	}
	return m.records[id]
}

// Enter puts an instance into a state.
func (m *Machines) Enter(i *types.Instance, state types.InstanceStateName) {
	i.State = &types.InstanceState{Name: state, Code: new(stateCodes[state])}
	m.Machine(*i.InstanceId).entered = time.Now()
}

// CatchUp ends the transitions that are due.
func (m *Machines) CatchUp() {
	for n := range m.ec2.Instances {
		i := &m.ec2.Instances[n]
		next, moving := nextStates[i.State.Name]
		if !moving {
			continue
		}
		record := m.Machine(*i.InstanceId)
		if due := record.entered.Add(m.Transition); !time.Now().Before(due) {
			m.Enter(i, next)
			record.entered = due
		}
	}
}

// visible returns what a read shows. A terminated instance is listed for about an hour (the SDK's comment on DescribeInstances).
func (m *Machines) visible() []types.Instance {
	var shown []types.Instance
	for _, i := range m.ec2.allInstances() {
		record := m.Machine(*i.InstanceId)
		switch {
		case time.Now().Before(record.fresh):
			if record.stale != nil {
				shown = append(shown, *record.stale)
			}
		case i.State.Name != "terminated" || time.Since(record.entered) < time.Hour:
			shown = append(shown, i)
		}
	}
	return shown
}

// DescribeInstances lags.
func (m *Machines) DescribeInstances(in *ec2.DescribeInstancesInput) (*ec2.DescribeInstancesOutput, error) {
	return describeInstances(m.visible(), in)
}

// toWrite returns the instances for a write, and keeps them as they are for lagging reads. One bad id fails them all.
func (m *Machines) toWrite(ids ...string) ([]*types.Instance, error) {
	if len(ids) == 0 || len(ids) > 1000 {
		return nil, invalid("Give from 1 to 1000 instance ids")
	}
	var found []*types.Instance
	for _, id := range ids {
		i, err := m.find(id)
		if err != nil {
			return nil, err
		}
		if record := m.Machine(id); m.Lag > 0 && !time.Now().Before(record.fresh) {
			record.stale = awstest.Copy[*types.Instance](i)
			record.fresh = time.Now().Add(m.Lag)
		}
		found = append(found, i)
	}
	return found, nil
}

func (m *Machines) find(id string) (*types.Instance, error) {
	for n := range m.ec2.Instances {
		if *m.ec2.Instances[n].InstanceId == id {
			return &m.ec2.Instances[n], nil
		}
	}
	return nil, awstest.Refusal(instanceKind.notFound, "The instance ID '%s' does not exist", id)
}

func needState(i *types.Instance, states ...types.InstanceStateName) error {
	if !slices.Contains(states, i.State.Name) {
		return awstest.Refusal("IncorrectInstanceState", "The instance '%s' is %s", *i.InstanceId, i.State.Name)
	}
	return nil
}

// move takes the instances that are in the state from to the state to. Each must be in from or in one of also.
func (m *Machines) move(ids []string, from, to types.InstanceStateName, also ...types.InstanceStateName) error {
	found, err := m.toWrite(ids...)
	for _, i := range found {
		if err := needState(i, append(also, from)...); err != nil {
			return err
		}
	}
	for _, i := range found {
		if i.State.Name != from || from == to {
			continue
		}
		m.Enter(i, to)
		if to == "pending" {
			i.LaunchTime = new(time.Now()) // it is the time of the latest start
		}
	}
	return err
}

func (m *Machines) StartInstances(in *ec2.StartInstancesInput) (*ec2.StartInstancesOutput, error) {
	return &ec2.StartInstancesOutput{}, m.move(in.InstanceIds, "stopped", "pending", "pending", "running")
}

func (m *Machines) StopInstances(in *ec2.StopInstancesInput) (*ec2.StopInstancesOutput, error) {
	return &ec2.StopInstancesOutput{}, m.move(in.InstanceIds, "running", "stopping", "stopping", "stopped")
}

func (m *Machines) RebootInstances(in *ec2.RebootInstancesInput) (*ec2.RebootInstancesOutput, error) {
	return &ec2.RebootInstancesOutput{}, m.move(in.InstanceIds, "running", "running")
}

// TerminateInstances follows the SDK's comment on it: a protected instance fails the call, and spares only its own zone.
func (m *Machines) TerminateInstances(in *ec2.TerminateInstancesInput) (*ec2.TerminateInstancesOutput, error) {
	found, err := m.toWrite(in.InstanceIds...)
	spared := map[string]bool{}
	for _, i := range found {
		if m.Machine(*i.InstanceId).Protected {
			spared[*i.Placement.AvailabilityZone] = true
			err = awstest.Refusal("OperationNotPermitted", "The instance '%s' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again.", *i.InstanceId)
		}
	}
	for _, i := range found {
		if !spared[*i.Placement.AvailabilityZone] && i.State.Name != "shutting-down" && i.State.Name != "terminated" {
			m.Enter(i, "shutting-down")
		}
	}
	return &ec2.TerminateInstancesOutput{}, err
}

// DescribeInstanceStatus lists only running instances, which pass their checks after a further Transition.
func (m *Machines) DescribeInstanceStatus(in *ec2.DescribeInstanceStatusInput) (*ec2.DescribeInstanceStatusOutput, error) {
	if len(in.InstanceIds) > 100 {
		return nil, invalid("Give at most 100 instance ids")
	}
	found, err := instanceKind.search(m.visible(), in.InstanceIds, nil)
	out := &ec2.DescribeInstanceStatusOutput{}
	for _, i := range found {
		status := &types.InstanceStatusSummary{Status: types.SummaryStatusOk}
		if time.Since(m.Machine(*i.InstanceId).entered) < m.Transition {
			status.Status = types.SummaryStatusInitializing
		}
		if i.State.Name == "running" {
			out.InstanceStatuses = append(out.InstanceStatuses, types.InstanceStatus{InstanceId: i.InstanceId, InstanceStatus: status})
		}
	}
	return out, err
}

// DescribeInstanceTypes knows every type that the SDK lists. A d after the generation means an instance store, as in m5d.
func (m *Machines) DescribeInstanceTypes(in *ec2.DescribeInstanceTypesInput) (*ec2.DescribeInstanceTypesOutput, error) {
	out := &ec2.DescribeInstanceTypesOutput{}
	for _, name := range in.InstanceTypes {
		if !slices.Contains(name.Values(), name) {
			return nil, awstest.Refusal("InvalidInstanceType", "The following supplied instance types do not exist: [%s]", name)
		}
		out.InstanceTypes = append(out.InstanceTypes, types.InstanceTypeInfo{InstanceType: name, InstanceStorageSupported: aws.Bool(name[2] == 'd')})
	}
	return out, nil
}
