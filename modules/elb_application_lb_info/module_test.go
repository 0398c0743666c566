package elbapplicationlbinfo

import (
	"fmt"
	"testing"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestSelectors(t *testing.T) {
	a := awstest.New()
	subnets := ec2fake.Of(a).Seed().SubnetIDs
	names := []string{"unknown"}
	for i := range 200 {
		names = append(names, fmt.Sprint("lb", i))
		if _, err := elbv2fake.Of(a).CreateLoadBalancer(&elbv2.CreateLoadBalancerInput{Name: new(names[i+1]), Subnets: subnets}); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args ansiblemodtest.Args
		want int64
	}{
		{nil, 200},
		{ansiblemodtest.Args{"names": names}, 200},
		{ansiblemodtest.Args{"names": "lb1, lb2"}, 2},
		{ansiblemodtest.Args{"names": ""}, 0},
		{ansiblemodtest.Args{"load_balancer_arns": []string{}}, 0},
	} {
		if got := ansiblemodtest.OK(t, a.Bind(Module), c.args).Get("load_balancers.#").Int(); got != c.want {
			t.Errorf("%v lists %d, want %d", c.args, got, c.want)
		}
	}
}

func TestWhatIsNotIncludedIsAbsent(t *testing.T) {
	a := awstest.New()
	fake := elbv2fake.Of(a)
	made, err := fake.CreateLoadBalancer(&elbv2.CreateLoadBalancerInput{Name: new("shop"), Subnets: ec2fake.Of(a).Seed().SubnetIDs})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fake.CreateListener(&elbv2.CreateListenerInput{LoadBalancerArn: made.LoadBalancers[0].LoadBalancerArn, Port: new(int32(80))}); err != nil {
		t.Fatal(err)
	}
	const parts = "load_balancers.0.[tags,idle_timeout_timeout_seconds,listeners.0.port,listeners.0.rules.0.priority]"
	for want, task := range map[string]ansiblemodtest.Args{
		`[{},"60",80,"default"]`: {"include_listeners": false},
		`[{},"60",80]`:           {"include_listener_rules": false},
		`[{}]`:                   {"include_attributes": false, "include_listeners": false, "include_listener_rules": false},
	} {
		ansiblemodtest.Has(t, ansiblemodtest.OK(t, a.Bind(Module), task), map[string]string{parts: want})
	}
}
