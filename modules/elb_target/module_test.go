package elbtarget

import (
	"testing"
	"testing/synctest"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestATargetComesAndGoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		fake.Checking = 30 * time.Second
		present := ansiblemodtest.Args{"target_group_name": "web", "target_id": "10.0.0.2", "state": "present"}
		absent := present.With(ansiblemodtest.Args{"state": "absent"})
		ansiblemodtest.OK(t, m, present.Check())
		ansiblemodtest.Fails(t, m, absent, "does not exist")

		if _, err := fake.CreateTargetGroup(&elbv2.CreateTargetGroupInput{Name: new("web"), Protocol: "HTTP", Port: new(int32(80)), TargetType: "ip"}); err != nil {
			t.Fatal(err)
		}
		ansiblemodtest.Converges(t, m, present.With(ansiblemodtest.Args{"target_id": "10.0.0.1"}), a.Writes)
		ansiblemodtest.Converges(t, m, present, a.Writes)
		if unused := ansiblemodtest.OK(t, m, absent); unused.Get("changed").Bool() || !unused.Get("warnings").Exists() {
			t.Errorf("an unused target: %s", unused)
		}
		fake.Use(fake.Groups[0])
		healthy := ansiblemodtest.OK(t, m, present.With(ansiblemodtest.Args{"target_status": "healthy"})).Get("target_health_descriptions")
		if healthy.Get("target.id").Str != "10.0.0.2" || healthy.Get("target_health.state").Str != "healthy" {
			t.Errorf("after the wait: %s", healthy)
		}
		ansiblemodtest.Converges(t, m, absent, a.Writes)
		ansiblemodtest.Fails(t, m, absent.With(ansiblemodtest.Args{"target_status": "unused"}), "it is draining")
		ansiblemodtest.Converges(t, m, present, a.Writes)
	})
}

func TestAnIDOfAnotherKindDoesNotPassForDeregistered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		for kind, ids := range map[types.TargetTypeEnum][]string{
			"instance": {"10.0.0.2", "web-1.internal", "i-0123456789abcdef0,i-0123456789abcdef1"},
			"ip":       {"i-0123456789abcdef0", "web-1.internal"},
			"lambda":   {"resize"},
		} {
			if _, err := fake.CreateTargetGroup(&elbv2.CreateTargetGroupInput{Name: new(string(kind)), TargetType: kind}); err != nil {
				t.Fatal(err)
			}
			for _, id := range ids {
				task := ansiblemodtest.Args{"target_group_name": string(kind), "target_id": id, "state": "absent", "target_status": "unused"}
				ansiblemodtest.Fails(t, m, task, "has the target_type "+string(kind))
			}
		}
	})
}

func TestATargetHasItsOwnPortAndZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		if _, err := fake.CreateTargetGroup(&elbv2.CreateTargetGroupInput{Name: new("web"), Protocol: "HTTP", Port: new(int32(80)), TargetType: "ip"}); err != nil {
			t.Fatal(err)
		}
		fake.Use(fake.Groups[0])
		usual := ansiblemodtest.Args{"target_group_name": "web", "target_id": "10.9.0.1", "state": "present"}
		own := usual.With(ansiblemodtest.Args{"target_port": "8080", "target_az": "all"})
		ansiblemodtest.Converges(t, m, usual, a.Writes)
		ansiblemodtest.Converges(t, m, own, a.Writes)
		if zone := fake.Groups[0].Targets["10.9.0.1:8080"].AvailabilityZone; zone == nil || *zone != "all" {
			t.Errorf("its zone is %v", zone)
		}
		ansiblemodtest.Converges(t, m, own.With(ansiblemodtest.Args{"state": "absent", "target_status": "unused", "target_status_timeout": 330}), a.Writes)
		ansiblemodtest.Unchanged(t, m, usual)
	})
}
