package ec2cluster

import (
	"context"
	"fmt"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cluster"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	autoscalinglifecyclehook "github.com/ansiblego/ansible-go-aws/modules/autoscaling_lifecycle_hook"
	autoscalingpolicy "github.com/ansiblego/ansible-go-aws/modules/autoscaling_policy"
	autoscalingscheduledaction "github.com/ansiblego/ansible-go-aws/modules/autoscaling_scheduled_action"
	cloudwatchmetricalarm "github.com/ansiblego/ansible-go-aws/modules/cloudwatch_metric_alarm"
	ec2asg "github.com/ansiblego/ansible-go-aws/modules/ec2_asg"
	ec2lc "github.com/ansiblego/ansible-go-aws/modules/ec2_lc"
	iampolicy "github.com/ansiblego/ansible-go-aws/modules/iam_policy"
	iamrole "github.com/ansiblego/ansible-go-aws/modules/iam_role"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// module is an ansiblemod.Module, whatever its options and result.
type module interface {
	Run(ctx context.Context, args string, env func(string) (string, bool)) (result []byte, ok bool)
}

// siblings runs the modules that make a cluster's changes. They run in this process, on the task's connection.
func siblings(cfg aws.Config) cluster.Modules {
	byName := map[string]module{
		autoscalinglifecyclehook.Module.Name:   autoscalinglifecyclehook.Module,
		autoscalingpolicy.Module.Name:          autoscalingpolicy.Module,
		autoscalingscheduledaction.Module.Name: autoscalingscheduledaction.Module,
		cloudwatchmetricalarm.Module.Name:      cloudwatchmetricalarm.Module,
		ec2asg.Module.Name:                     ec2asg.Module,
		ec2lc.Module.Name:                      ec2lc.Module,
		iampolicy.Module.Name:                  iampolicy.Module,
		iamrole.Module.Name:                    iamrole.Module,
	}
	return func(ctx context.Context, name string, args cluster.Args) (gjson.Result, error) {
		sibling, known := byName[name]
		if !known {
			return gjson.Result{}, fmt.Errorf("internal error: ec2_cluster cannot run the module %s", name)
		}
		ctx = awsx.WithConfig(preview.Nested(ctx), concealingCredentials(ctx, cfg))
		result, _ := sibling.Run(ctx, string(ansiblemod.Marshal(args)), os.LookupEnv) // the result says whether it failed
		return gjson.ParseBytes(result), nil
	}
}

// concealingCredentials returns cfg, changed so that this task masks all credentials that a sibling uses.
// Those that are renewed while a sibling runs would otherwise be known as secrets only to that sibling.
func concealingCredentials(task context.Context, cfg aws.Config) aws.Config {
	source := cfg.Credentials
	cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		credentials, err := source.Retrieve(ctx)
		ansiblemod.Conceal(task, credentials.AccessKeyID, credentials.SecretAccessKey, credentials.SessionToken)
		return credentials, err
	})
	return cfg
}
