package autoscalinglifecyclehook

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type (
	args = modtest.Args
	keys = map[string]string
)

var (
	drain   = args{"autoscaling_group_name": "web", "lifecycle_hook_name": "drain"}
	created = drain.With(args{"transition": "autoscaling:EC2_INSTANCE_TERMINATING"})
	notify  = args{"notification_target_arn": "arn:aws:sns:us-east-1:123456789012:ops", "role_arn": "arn:aws:iam::123456789012:role/ops"}
)

func inAccount(t *testing.T, test func(*testing.T, *awstest.Account, modtest.Module)) {
	synctest.Test(t, func(t *testing.T) {
		a := scalingfake.NewAccount("web")
		test(t, a, a.Bind(Module))
	})
}

func TestAnEditKeepsTheRest(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.Converges(t, m, created.With(args{"default_result": "CONTINUE"}), a.Writes)
		modtest.Converges(t, m, created.With(notify).With(args{"notification_meta_data": args{"tier": "web"}}), a.Writes)
		modtest.Converges(t, m, drain.With(args{"heartbeat_timeout": "300"}), a.Writes)
		blanks := args{"heartbeat_timeout": 0, "role_arn": "", "notification_target_arn": "", "notification_meta_data": "", "default_result": nil}
		modtest.Has(t, modtest.Unchanged(t, m, drain.With(blanks)).Get("lifecycle_hook_info.0"), keys{
			"default_result": `"CONTINUE"`, "heartbeat_timeout": "300", "global_timeout": "30000", "notification_metadata": `"{\"tier\":\"web\"}"`,
		})
		removed := modtest.Converges(t, m, drain.With(args{"state": "absent"}), a.Writes)
		modtest.Has(t, removed, keys{"lifecycle_hook_removed.auto_scaling_group_name": `"web"`, "lifecycle_hook_info": ""})
	})
}

func TestANewRoleIsAwaitedForABoundedTime(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		works := time.Now().Add(3 * time.Minute)
		a.Before = func(call awstest.Call) error {
			if call.Writes() && time.Now().Before(works) {
				return awstest.Refusal("ValidationError", "Unable to publish test message to notification target")
			}
			return nil
		}
		modtest.Fails(t, m, created.With(notify), "Unable to publish test message")
		modtest.OK(t, m, created.With(notify))
		if hooks := asgfake.Of(a).Groups["web"].Hooks; len(hooks) != 1 {
			t.Errorf("hooks: %v", hooks)
		}
	})
}

func TestAMissingGroup(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		task := created.With(args{"autoscaling_group_name": "new"})
		modtest.Has(t, modtest.OK(t, m, task.Check()), keys{"changed": "true", "warnings.#": "1"})
		modtest.Fails(t, m, task, "not found")
		modtest.Unchanged(t, m, task.With(args{"state": "absent"}))
	})
}

func TestBadInputIsRefusedInCheckMode(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		for message, task := range map[string]args{
			"lifecycle_hook_name is empty": drain.With(args{"lifecycle_hook_name": " ", "state": "absent"}),
			"needs lifecycle_transition":   drain,
			"letters, digits":              created.With(args{"lifecycle_hook_name": "drain it"}),
			"from 30 to 7200":              created.With(args{"heartbeat_timeout": 10}),
			"needs role_arn":               created.With(notify).With(args{"role_arn": ""}),
		} {
			modtest.Fails(t, m, task.Check(), message)
		}
	})
}

func TestALambdaFunctionIsNotifiedWithoutARole(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		function := created.With(args{"notification_target_arn": "arn:aws:lambda:us-east-1:123456789012:function:drain"})
		modtest.Converges(t, m, function, a.Writes)
		modtest.Converges(t, m, drain.With(args{"heartbeat_timeout": 300}), a.Writes)
		modtest.Converges(t, m, created.With(notify), a.Writes)
		modtest.Has(t, modtest.Converges(t, m, function, a.Writes), keys{"lifecycle_hook_info.0.role_arn": ""})
		modtest.Unchanged(t, m, created.With(notify).With(function))
	})
}
