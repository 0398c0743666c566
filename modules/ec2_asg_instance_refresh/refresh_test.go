package main

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsfake"
	test "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

var (
	started   = test.Args{"name": "web", "state": "started"}
	cancelled = test.Args{"name": "web", "state": "cancelled"}
	waiting   = test.Args{"wait": true}
)

// withGroup gives a group of two whose launch configuration has since changed to the image.
func withGroup(t *testing.T, image string, do func(*testing.T, *awsfake.Cloud, test.Module)) {
	synctest.Test(t, func(t *testing.T) {
		cloud := awsfake.New()
		cloud.AddConfiguration("old", "ami-old")
		cloud.AddConfiguration("new", image)
		if _, err := cloud.CreateAutoScalingGroup(&autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: new("web"), LaunchConfigurationName: new("old"), MinSize: aws.Int32(2), MaxSize: aws.Int32(2), VPCZoneIdentifier: new("subnet-a"),
		}); err != nil {
			t.Fatal(err)
		}
		cloud.Advance()
		cloud.Groups["web"].LaunchConfigurationName = new("new")
		m := module
		m.Plan = func(ctx context.Context, p params) (*plan, error) { return planRefresh(ctx, cloud.Config(), p) }
		do(t, cloud, m)
	})
}

func expect(t *testing.T, result gjson.Result, want string) {
	t.Helper()
	if got := result.Get("[changed,instance_refreshes.status]").Raw; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRerunJoinsTheRefresh(t *testing.T) {
	withGroup(t, "ami-new", func(t *testing.T, cloud *awsfake.Cloud, m test.Module) {
		expect(t, test.Converges(t, m, started, cloud.Writes), `[true,"Pending"]`)
		expect(t, test.Fails(t, m, started.With(waiting).With(test.Args{"wait_timeout": 60}), "is InProgress, 50% done"), `[false,"InProgress"]`)
		expect(t, test.OK(t, m, started.With(waiting)), `[false,"Successful"]`)
	})
}

func TestSkipMatchingConverges(t *testing.T) {
	withGroup(t, "ami-new", func(t *testing.T, cloud *awsfake.Cloud, m test.Module) {
		result := test.Converges(t, m, started.With(waiting).With(test.Args{"preferences": "skip_matching=yes"}), cloud.Writes)
		if got := result.Get("instance_refreshes.preferences").Raw; got != `{"min_healthy_percentage":90,"skip_matching":true}` {
			t.Errorf("preferences: %s", got)
		}
	})
}

func TestFailureGivesTheReason(t *testing.T) {
	for status, rollsBack := range map[string]bool{"Failed": false, "RollbackSuccessful": true} {
		withGroup(t, awsfake.ImageStuck, func(t *testing.T, cloud *awsfake.Cloud, m test.Module) {
			cloud.RollsBack = rollsBack
			expect(t, test.Fails(t, m, started.With(waiting), "is "+status+": Instances failed to pass health checks"), `[true,"`+status+`"]`)
		})
	}
}

func TestCancel(t *testing.T) {
	withGroup(t, "ami-new", func(t *testing.T, cloud *awsfake.Cloud, m test.Module) {
		expect(t, test.OK(t, m, cancelled), `[false]`)
		test.OK(t, m, started)
		expect(t, test.Converges(t, m, cancelled, cloud.Writes), `[true,"Cancelling"]`)
		expect(t, test.OK(t, m, started), `[true,"Pending"]`)
		expect(t, test.OK(t, m, cancelled.With(waiting)), `[true,"Cancelled"]`)
	})
}

func TestLostReplyStartsOneRefresh(t *testing.T) {
	withGroup(t, "ami-new", func(t *testing.T, cloud *awsfake.Cloud, m test.Module) {
		cloud.After = func(call awsfake.Call) error {
			if call.Writes() {
				return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
			}
			return nil
		}
		expect(t, test.OK(t, m, started.With(waiting)), `[true,"Successful"]`)
		if cloud.Writes() != 1 {
			t.Errorf("%d writes", cloud.Writes())
		}
	})
}

func TestBadInput(t *testing.T) {
	withGroup(t, "ami-new", func(t *testing.T, _ *awsfake.Cloud, m test.Module) {
		test.Fails(t, m, cancelled.With(test.Args{"preferences": test.Args{}}), "cannot be given with state=cancelled")
		test.Fails(t, m, started.With(test.Args{"preferences": "min_healthy_percentage=101"}), "must be at most 100")
		test.Fails(t, m, started.With(test.Args{"preferences": "min_healthy_percentage=50 max_healthy_percentage=200"}), "at most 100 above")
		test.Fails(t, m, started.With(test.Args{"name": ""}), "name is empty")
		test.Fails(t, m, started.With(test.Args{"name": "typo"}), "name not found - typo")
	})
}
