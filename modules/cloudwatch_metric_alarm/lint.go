package cloudwatchmetricalarm

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(_ context.Context, l *ansiblemod.Linter, p *params) {
	if p.State == "absent" {
		return
	}
	if p.Period != nil {
		l.Refuse("period", checkPeriod(int64(*p.Period), int64(aws.ToInt32(p.Periods))))
	}
	if p.Unit != nil {
		l.Refuse("unit", checkUnit(*p.Unit))
	}
	lintActions := func(option string, actions []string) {
		if l.Known(option) {
			l.Refuse(option, mergeActions(option, actions, new([]string)))
		}
	}
	lintActions("alarm_actions", p.AlarmActions)
	lintActions("ok_actions", p.OKActions)
	lintActions("insufficient_data_actions", p.NoDataActions)
}
