// The tests of this package run the modules ec2 and ec2_instance, since the promises are theirs.
package instances_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	oldmodule "github.com/ansiblego/ansible-go-aws/modules/ec2"
	ec2instance "github.com/ansiblego/ansible-go-aws/modules/ec2_instance"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type (
	args = modtest.Args
	tags = map[string]string
)

// world is the seeded account, whose first subnet is a default one. Its instances server-a and server-b are bystanders.
type world struct {
	ec2fake.Seeded
	t        *testing.T
	account  *awstest.Account
	ec2      *ec2fake.Service
	machines *ec2fake.Machines
	// old is the module ec2, and current is ec2_instance.
	old, current modtest.Module
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		w := &world{t: t, account: a, ec2: ec2fake.Of(a), machines: ec2fake.MachinesOf(a), old: a.Bind(oldmodule.Module), current: a.Bind(ec2instance.Module)}
		w.Seeded = w.ec2.Seed()
		w.ec2.Subnet(w.SubnetIDs[0]).DefaultForAz = new(true)
		test(w)
	})
}

// named is a task of ec2_instance for one instance.
func (w *world) named(name string) args {
	return args{"name": name, "image_id": w.ImageID, "vpc_subnet_id": w.SubnetIDs[0]}
}

// counted is a task of ec2 for a number of instances.
func (w *world) counted(name string, count int) args {
	return args{"image": w.ImageID, "vpc_subnet_id": w.SubnetIDs[0], "instance_tags": tags{"Name": name}, "count_tag": tags{"Name": name}, "exact_count": count}
}

func (w *world) add(name string) string {
	return w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], tags{"Name": name})
}

// stored returns an instance for the test to change.
func (w *world) stored(id string) *types.Instance {
	for n, i := range w.ec2.Instances {
		if *i.InstanceId == id {
			return &w.ec2.Instances[n]
		}
	}
	w.t.Fatalf("there is no instance %s", id)
	return nil
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	w.account.Advance()
}

// alive returns the ids of the instances with a name that are not terminated or shutting down.
func (w *world) alive(name string) (ids []string) {
	for _, i := range w.ec2.Instances {
		if ec2x.Tags(i.Tags)["Name"] == name && instances.Heading(&i) != instances.Terminated {
			ids = append(ids, *i.InstanceId)
		}
	}
	return ids
}

func (w *world) ok(m modtest.Module, task args) gjson.Result {
	w.t.Helper()
	return modtest.OK(w.t, m, task)
}

// refuses checks that a task fails before its first write.
func (w *world) refuses(m modtest.Module, task args, message string) {
	w.t.Helper()
	before := w.account.Writes()
	modtest.Fails(w.t, m, task, message)
	if w.account.Writes() != before {
		w.t.Errorf("%v wrote before it failed", task)
	}
}

// killAt runs a task until its nth call has been made, and lets nothing of it reach the account after that.
func (w *world) killAt(n int, m modtest.Module, task args) {
	errKilled := errors.New("the process was killed")
	ctx, kill := context.WithCancel(w.t.Context())
	defer kill()
	w.account.After = func(awstest.Call) error {
		n--
		if n > 0 {
			return nil
		}
		kill()
		w.account.Before = func(awstest.Call) error { return errKilled }
		return errKilled
	}
	modtest.Run(ctx, w.t, m, task)
	w.account.Before, w.account.After = nil, nil
}

// loseReply loses the reply to the next call of an operation.
func (w *world) loseReply(operation string) {
	w.account.After = func(call awstest.Call) error {
		if call.Operation != operation {
			return nil
		}
		w.account.After = nil
		return awstest.LostReply
	}
}

// launch returns the request that launched the newest instance.
func (w *world) launch() *ec2.RunInstancesInput {
	return w.machines.Machine(*w.ec2.Instances[len(w.ec2.Instances)-1].InstanceId).Request
}

func (w *world) want(result gjson.Result, path, value string) {
	w.t.Helper()
	if got := result.Get(path); got.String() != value || !got.Exists() {
		w.t.Errorf("%s is %s, want %s, in %s", path, got.Raw, value, result.Raw)
	}
}
