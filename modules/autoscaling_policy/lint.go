package autoscalingpolicy

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(_ context.Context, l *ansiblemod.Linter, p *params) {
	usesSteps := p.State != "absent" && aws.ToString(p.Type) == scaling.Step && len(p.Steps) > 0
	if usesSteps && l.Known("step_adjustments") {
		l.Refuse("step_adjustments", checkSteps(stepsOf(p.Steps)))
	}
}
