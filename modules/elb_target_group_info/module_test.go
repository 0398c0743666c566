package elbtargetgroupinfo

import (
	"testing"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestAnEmptySelectorMatchesNothing(t *testing.T) {
	a := awstest.New()
	if _, err := elbv2fake.Of(a).CreateTargetGroup(&elbv2.CreateTargetGroupInput{Name: new("web"), Protocol: "HTTP"}); err != nil {
		t.Fatal(err)
	}
	m := a.Bind(Module)
	if got := ansiblemodtest.OK(t, m, nil).Get("target_groups.#").Int(); got != 1 {
		t.Errorf("no selector lists %d", got)
	}
	for _, option := range []string{"names", "target_group_arns", "load_balancer_arn"} {
		if got := ansiblemodtest.OK(t, m, ansiblemodtest.Args{option: ""}).Get("target_groups.#").Int(); got != 0 {
			t.Errorf("an empty %s lists %d", option, got)
		}
	}
	ansiblemodtest.Fails(t, m, ansiblemodtest.Args{"load_balancer_arn": "arn:unknown"}, "LoadBalancerNotFound")
}
