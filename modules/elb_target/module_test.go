package elbtarget

import (
	"testing"
	"testing/synctest"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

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
