package awstest

import (
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// classicService and currentService each have a DescribeLoadBalancers, and say who answered.
type classicService struct{ name string }

func (s *classicService) DescribeLoadBalancers(*elb.DescribeLoadBalancersInput) (*elb.DescribeLoadBalancersOutput, error) {
	return &elb.DescribeLoadBalancersOutput{NextMarker: &s.name}, nil
}

type currentService struct{ name string }

func (s *currentService) DescribeLoadBalancers(*elbv2.DescribeLoadBalancersInput) (*elbv2.DescribeLoadBalancersOutput, error) {
	return &elbv2.DescribeLoadBalancersOutput{NextMarker: &s.name}, nil
}

// echoService gives back what it is sent.
type echoService struct {
	action *autoscaling.PutScheduledUpdateGroupActionInput
}

func (s *echoService) CreateRule(in *elbv2.CreateRuleInput) (*elbv2.CreateRuleOutput, error) {
	return &elbv2.CreateRuleOutput{Rules: []elbv2types.Rule{{Actions: in.Actions, Conditions: in.Conditions}}}, nil
}

func (s *echoService) PutScheduledUpdateGroupAction(in *autoscaling.PutScheduledUpdateGroupActionInput) (*autoscaling.PutScheduledUpdateGroupActionOutput, error) {
	s.action = in
	return &autoscaling.PutScheduledUpdateGroupActionOutput{}, nil
}

func (s *echoService) DescribeScheduledActions(*autoscaling.DescribeScheduledActionsInput) (*autoscaling.DescribeScheduledActionsOutput, error) {
	action := Copy[types.ScheduledUpdateGroupAction](s.action)
	return &autoscaling.DescribeScheduledActionsOutput{ScheduledUpdateGroupActions: []types.ScheduledUpdateGroupAction{action}}, nil
}

func overHTTP(t *testing.T, a *Account) aws.Config {
	t.Helper()
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	return aws.Config{Region: Region, BaseEndpoint: &server.URL, HTTPClient: server.Client()}
}

func TestAnOperationIsFoundByItsInputAndTheLaterServiceWins(t *testing.T) {
	a := New()
	a.Register(&classicService{"earlier"})
	a.Register(&classicService{"later"})
	a.Register(&currentService{"current"})
	for _, cfg := range []aws.Config{a.Config(), overHTTP(t, a)} {
		classic, err := elb.NewFromConfig(cfg).DescribeLoadBalancers(t.Context(), nil)
		if err != nil || *classic.NextMarker != "later" {
			t.Errorf("classic: %v, %v", classic, err)
		}
		current, err := elbv2.NewFromConfig(cfg).DescribeLoadBalancers(t.Context(), nil)
		if err != nil || *current.NextMarker != "current" {
			t.Errorf("current: %v, %v", current, err)
		}
		_, err = autoscaling.NewFromConfig(cfg).DescribeTags(t.Context(), nil)
		if awsx.Code(err) != "InvalidAction" {
			t.Errorf("an operation that no service has: %v", err)
		}
	}
}

func TestMapsLongNumbersAndEmptyListsCrossHTTP(t *testing.T) {
	a := New()
	a.Register(&echoService{})
	in := &elbv2.CreateRuleInput{
		ListenerArn: new("listener"),
		Priority:    aws.Int32(1),
		Conditions:  []elbv2types.RuleCondition{},
		Actions: []elbv2types.Action{{
			Type: elbv2types.ActionTypeEnumAuthenticateCognito,
			AuthenticateCognitoConfig: &elbv2types.AuthenticateCognitoActionConfig{
				UserPoolArn:                      new("<pool & more>"),
				UserPoolClientId:                 new(""),
				UserPoolDomain:                   new("example"),
				SessionTimeout:                   aws.Int64(1 << 40),
				AuthenticationRequestExtraParams: map[string]string{"a.b": "1", "prompt": ""},
			},
		}},
	}
	out, err := elbv2.NewFromConfig(overHTTP(t, a)).CreateRule(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	if received := a.Calls[0].Input; !reflect.DeepEqual(received, in) {
		t.Errorf("the service received %v", Copy[any](received))
	}
	if !reflect.DeepEqual(out.Rules[0].Actions, in.Actions) {
		t.Errorf("the client received %v", Copy[any](out.Rules))
	}
}

func TestTimesAndZeroCrossHTTP(t *testing.T) {
	a := New()
	a.Register(&echoService{})
	client := autoscaling.NewFromConfig(overHTTP(t, a))
	start := time.Date(2030, time.March, 4, 5, 6, 7, 0, time.UTC)
	_, err := client.PutScheduledUpdateGroupAction(t.Context(), &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: new("web"), ScheduledActionName: new("night"), StartTime: &start, MinSize: aws.Int32(0),
	})
	if err != nil {
		t.Fatal(err)
	}
	out, err := client.DescribeScheduledActions(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := out.ScheduledUpdateGroupActions[0]; !got.StartTime.Equal(start) || got.MinSize == nil || got.MaxSize != nil {
		t.Errorf("got %v", Copy[any](got))
	}
}
