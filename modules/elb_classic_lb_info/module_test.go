package elbclassiclbinfo

import (
	"fmt"
	"testing"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

func TestListing(t *testing.T) {
	a := awstest.New()
	fake := elbfake.Of(a)
	seeded := ec2fake.Of(a).Seed()
	for i := range 401 { // more than a page
		_, err := fake.CreateLoadBalancer(&elb.CreateLoadBalancerInput{
			LoadBalancerName: new(fmt.Sprint("web", i)), Subnets: seeded.SubnetIDs,
			Listeners: []types.Listener{{Protocol: new("HTTP"), LoadBalancerPort: 80, InstancePort: new(int32(8080))}},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	id := seeded.InstanceIDs[0]
	fake.Balancers["web1"].Members = map[string]elbfake.Member{id: {}, seeded.InstanceIDs[1]: {}}
	fake.Balancers["web2"].Members = map[string]elbfake.Member{id: {}}
	fake.Balancers["web1"].HealthCheck.Target = new("HTTP:8080/a/b")
	fake.Sick = []string{id}

	expect := func(task args, path, want string) {
		t.Helper()
		if got := ansiblemodtest.OK(t, a.Bind(Module), task).Get(path).Raw; got != want {
			t.Errorf("%v: %s is %s, want %s", task, path, got, want)
		}
	}
	expect(args{}, "elbs.#", "401")
	if calls := len(a.Calls); calls != 2+21+2*401 {
		t.Errorf("%d calls", calls)
	}
	expect(args{"names": "web2, nope, web1"}, "elbs.#.name", `["web2","web1"]`)
	expect(args{"names": ""}, "elbs", "[]")
	expect(args{"names": []string{}}, "elbs", "[]")
	expect(args{"names": "web1"}, "elbs.0.health_check.[ping_protocol,ping_port,ping_path,response_timeout,timeout]", `["http",8080,"/a/b",5,5]`)
	expect(args{"names": "web1"}, "elbs.0.instances_inservice_percent", "50.0")
	expect(args{"names": "web2"}, "elbs.0.instances.0.instance_id", `"`+id+`"`)
	expect(args{"names": "web2", "_ansible_module_name": "ec2_elb_facts"}, "elbs.0.instances.0", `"`+id+`"`)

	a.After = func(awstest.Call) error {
		delete(fake.Balancers, "web2")
		return nil
	}
	expect(args{"names": "web1,web2"}, "elbs.#.name", `["web1"]`)
}
