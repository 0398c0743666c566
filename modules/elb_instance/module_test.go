package elbinstance

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

// world has the balancers api and web in the first zone. They drain for 400 seconds.
type world struct {
	*testing.T
	ec2fake.Seeded
	account *awstest.Account
	fake    *elbfake.Service
	module  ansiblemodtest.Module
	id      string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		w := &world{T: t, account: a, fake: elbfake.Of(a), Seeded: ec2fake.Of(a).Seed(), module: a.Bind(Module)}
		w.id = w.InstanceIDs[0]
		w.fake.Warm = time.Minute
		for _, name := range []string{"api", "web"} {
			_, err := w.fake.CreateLoadBalancer(&elb.CreateLoadBalancerInput{
				LoadBalancerName: &name, Subnets: w.SubnetIDs[:1],
				Listeners: []types.Listener{{Protocol: new("TCP"), LoadBalancerPort: 80, InstancePort: new(int32(80))}},
			})
			w.equal(err, nil)
			w.fake.Balancers[name].Attributes.ConnectionDraining = &types.ConnectionDraining{Enabled: true, Timeout: new(int32(400))}
		}
		test(w)
	})
}

func (w *world) task(state string, more args) args {
	return args{"instance_id": w.id, "state": state, "ec2_elbs": "api, web"}.With(more)
}

func (w *world) run(state string, more args) gjson.Result {
	w.Helper()
	return ansiblemodtest.OK(w, w.module, w.task(state, more))
}

func (w *world) fails(state string, more args, message string) {
	w.Helper()
	ansiblemodtest.Fails(w, w.module, w.task(state, more), message)
}

func (w *world) equal(got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("got %v, want %v", got, want)
	}
}

func (w *world) is(state asgfake.TargetState) {
	w.Helper()
	w.equal(w.fake.State("api", w.id), state)
	w.equal(w.fake.State("web", w.id), state)
}

var lookUp = args{"ec2_elbs": nil}

func TestSuccessIsNeverEarly(t *testing.T) {
	for _, hides := range []bool{false, true} {
		for _, lag := range []time.Duration{0, 8 * time.Second} {
			t.Run(fmt.Sprint(hides, lag), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.fake.HidesDraining, w.fake.Lag = hides, lag
					ansiblemodtest.Converges(w, w.module, w.task("present", nil), w.account.Writes)
					w.is(asgfake.TargetHealthy)

					// A draining instance is InService to AWS.
					ansiblemodtest.Converges(w, w.module, w.task("absent", args{"wait": false}), w.account.Writes)
					w.is(asgfake.TargetDraining)
					w.equal(w.run("present", args{"wait": false}).Get("updated_elbs").Raw, `["api","web"]`)
					w.equal(w.run("present", nil).Get("changed").Bool(), false)
					w.is(asgfake.TargetHealthy)

					w.fails("absent", lookUp.With(args{"wait_timeout": 30}), "deregistration currently in progress")
					w.equal(w.run("absent", lookUp).Get("[changed,ansible_facts.ec2_elbs]").Raw, `[false,["api","web"]]`)
					w.is(asgfake.TargetUnregistered)

					// A sick instance is OutOfService before it has drained.
					w.fake.Sick = []string{w.id}
					w.fails("present", nil, "timed out after 5m0s: it is OutOfService (Instance has failed")
					w.run("absent", nil)
					w.is(asgfake.TargetUnregistered)
				})
			})
		}
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fails("present", lookUp, "name the balancers in ec2_elbs")
		w.fails("present", args{"instance_id": "i-0"}, "InvalidInstanceID.NotFound")
		w.fails("absent", args{"instance_id": "web1.example"}, "must be the id of one instance")
		w.equal(w.run("absent", args{"ec2_elbs": []string{}}).Get("changed").Bool(), false)
		w.fails("present", args{"ec2_elbs": []string{}}, "name the balancers in ec2_elbs")
		w.run("present", nil)
		writes := w.account.Writes()
		w.fails("absent", args{"ec2_elbs": ""}, "ec2_elbs is empty")
		w.fails("absent", args{"ec2_elbs": "web,typo"}, `"typo" does not exist`)
		preview := ansiblemodtest.OK(w, w.module, w.task("present", args{"ec2_elbs": "soon"}).Check())
		w.equal(preview.Get("[changed,warnings.#]").Raw, "[true,1]")
		w.equal(w.account.Writes(), writes)
	})
}

func TestTheInstancesZoneIsEnabled(t *testing.T) {
	inWorld(t, func(w *world) {
		w.id = w.InstanceIDs[1]
		w.fails("present", nil, "through a subnet")
		w.is(asgfake.TargetUnregistered)
		network := ec2fake.Of(w.account)
		for i, subnet := range network.Subnets {
			network.Subnets[i].DefaultForAz = new(*subnet.VpcId == w.VPCID)
		}
		w.run("present", args{"enable_availability_zone": false, "wait": false})
		w.is(asgfake.TargetUnused)
		ansiblemodtest.Converges(w, w.module, w.task("present", nil), w.account.Writes)
		w.is(asgfake.TargetHealthy)
	})
}

func TestAGroupNamesTheBalancers(t *testing.T) {
	inWorld(t, func(w *world) {
		groups := asgfake.Of(w.account)
		groups.AddConfiguration("web", w.ImageID)
		_, err := autoscaling.NewFromConfig(w.account.Config()).CreateAutoScalingGroup(w.Context(), &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: new("web"), LaunchConfigurationName: new("web"), MinSize: new(int32(1)), MaxSize: new(int32(1)),
			AvailabilityZones: awstest.Zones[:1], LoadBalancerNames: []string{"web"},
		})
		w.equal(err, nil)
		time.Sleep(time.Hour)
		w.account.Do(func() { w.id = groups.Groups["web"].Members[0].ID() })
		for _, state := range []string{"absent", "present"} {
			w.equal(w.run(state, lookUp).Get("updated_elbs").Raw, `["web"]`)
		}
	})
}
