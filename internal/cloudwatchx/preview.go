package cloudwatchx

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// PlannedAlarms are the alarms that check mode carries to later tasks.
const PlannedAlarms preview.Kind[*types.MetricAlarm] = "alarm"

// dropDeletedPolicies does to an alarm what AWS does when a scaling policy goes, alone or with its group.
func dropDeletedPolicies(ctx context.Context, alarm *types.MetricAlarm) {
	isDeleted := func(action string) bool { return preview.PolicyDeleted(ctx, action) }
	alarm.AlarmActions = slices.DeleteFunc(alarm.AlarmActions, isDeleted)
	alarm.OKActions = slices.DeleteFunc(alarm.OKActions, isDeleted)
	alarm.InsufficientDataActions = slices.DeleteFunc(alarm.InsufficientDataActions, isDeleted)
}
