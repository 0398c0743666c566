package asgfake

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// The transitions that a hook can hold up.
const (
	launching   = "autoscaling:EC2_INSTANCE_LAUNCHING"
	terminating = "autoscaling:EC2_INSTANCE_TERMINATING"
)

// action is one hook's hold on one instance.
type action struct {
	hook, transition string
	ends             time.Time
	abandons         bool
}

func (g *Group) hooksFor(transition string) []types.LifecycleHook {
	return slices.DeleteFunc(slices.Clone(g.Hooks), func(h types.LifecycleHook) bool { return *h.LifecycleTransition != transition })
}

// runHooks holds an instance in a wait state until each hook is completed or times out ("How lifecycle hooks work" [U]).
func (c *Cloud) runHooks(g *Group, i *Instance, transition string) {
	hooks := g.hooksFor(transition)
	if len(hooks) == 0 || i.skipsHooks {
		c.proceed(g, i)
		return
	}
	c.enter(i, i.LifecycleState+":Wait", time.Time{})
	for _, hook := range hooks {
		lasts, abandons := seconds(hook.HeartbeatTimeout), aws.ToString(hook.DefaultResult) != "CONTINUE"
		if c.HookTime > 0 && c.HookTime < lasts {
			lasts, abandons = c.HookTime, false
		}
		i.actions = append(i.actions, action{*hook.LifecycleHookName, transition, c.now.Add(lasts), abandons})
	}
	if activity := g.activityOf(i); activity != nil {
		activity.StatusCode = types.ScalingActivityStatusCodeMidLifecycleAction
	}
}

func (c *Cloud) advanceActions(g *Group, i *Instance) {
	for _, a := range i.actions {
		if a.abandons && c.due(a.ends) {
			c.abandon(g, i, a.transition)
			return
		}
	}
	i.actions = slices.DeleteFunc(i.actions, func(a action) bool { return c.due(a.ends) })
	if len(i.actions) == 0 {
		c.proceed(g, i)
	}
}

// abandon terminates a launching instance [U]. A terminating one goes without
// its other hooks [U], unless the group's lifecycle policy retains it (RetentionTriggers [G]).
func (c *Cloud) abandon(g *Group, i *Instance, transition string) {
	const reason = "Instance failed to complete user's Lifecycle Action: Lifecycle Action was abandoned: Heartbeat Timeout"
	policy := cmp.Or(g.InstanceLifecyclePolicy, &types.InstanceLifecyclePolicy{})
	retains := policy.RetentionTriggers != nil && policy.RetentionTriggers.TerminateHookAbandon == types.RetentionActionRetain
	switch {
	case transition == launching:
		c.endActivity(g, i, types.ScalingActivityStatusCodeCancelled, reason)
		c.terminate(g, i, "an instance was taken out of service in response to a launch failure")
	case retains:
		c.endActivity(g, i, types.ScalingActivityStatusCodeCancelled, reason)
		c.enter(i, i.LifecycleState[:len(i.LifecycleState)-len("Wait")]+"Retained", time.Time{})
	default:
		c.proceed(g, i)
	}
}

var hookName = regexp.MustCompile(`^[A-Za-z0-9_/-]{1,255}$`) // [M]

// putHook follows PutLifecycleHookInput and LifecycleHook [G]. An update keeps
// what it leaves out, as the comments on LifecycleTransition and NotificationTargetARN imply.
func (g *Group) putHook(in types.LifecycleHookSpecification) error {
	hook := types.LifecycleHook{
		AutoScalingGroupName: g.AutoScalingGroupName, LifecycleHookName: in.LifecycleHookName,
		DefaultResult: new("ABANDON"), HeartbeatTimeout: aws.Int32(3600),
	}
	at := g.hookIndex(*in.LifecycleHookName)
	if at >= 0 {
		hook = g.Hooks[at]
	}
	hook.LifecycleTransition = cmp.Or(in.LifecycleTransition, hook.LifecycleTransition)
	hook.DefaultResult = cmp.Or(in.DefaultResult, hook.DefaultResult)
	hook.HeartbeatTimeout = cmp.Or(in.HeartbeatTimeout, hook.HeartbeatTimeout)
	hook.GlobalTimeout = new(min(172800, 100**hook.HeartbeatTimeout))
	hook.NotificationMetadata = cmp.Or(in.NotificationMetadata, hook.NotificationMetadata)
	hook.NotificationTargetARN = nilIf("", cmp.Or(in.NotificationTargetARN, hook.NotificationTargetARN))
	hook.RoleARN = cmp.Or(in.RoleARN, hook.RoleARN)
	// A role is "valid only if the notification target is an Amazon SNS topic or an Amazon SQS queue" [G].
	takesRole := hook.NotificationTargetARN != nil && !strings.Contains(*hook.NotificationTargetARN, ":lambda:")
	if !takesRole && in.RoleARN == nil {
		hook.RoleARN = nil
	}
	switch transition := aws.ToString(hook.LifecycleTransition); {
	case !hookName.MatchString(*hook.LifecycleHookName):
		return invalid("Value '%s' at 'lifecycleHookName' failed to satisfy constraint: Member must satisfy regular expression pattern", *hook.LifecycleHookName)
	case transition != launching && transition != terminating:
		return invalid("'LifecycleTransition' must be one of: %s, %s", launching, terminating)
	case *hook.DefaultResult != "CONTINUE" && *hook.DefaultResult != "ABANDON":
		return invalid("'DefaultResult' must be one of: CONTINUE, ABANDON")
	case *hook.HeartbeatTimeout < 30 || *hook.HeartbeatTimeout > 7200:
		return invalid("'HeartbeatTimeout' must be between 30 and 7200")
	case takesRole != (aws.ToString(hook.RoleARN) != ""):
		return invalid("'RoleARN' goes with a 'NotificationTargetARN' that is a topic or a queue")
	case hook.NotificationMetadata != nil && (*hook.NotificationMetadata == "" || len(*hook.NotificationMetadata) > 4000):
		return invalid("Value at 'notificationMetadata' failed to satisfy constraint: Member must have a length from 1 to 4000")
	case at >= 0:
		g.Hooks[at] = hook
	case len(g.Hooks) >= 50:
		return awstest.Refusal("LimitExceeded", "A group can have 50 lifecycle hooks")
	default:
		g.Hooks = append(g.Hooks, hook)
	}
	return nil
}

func (g *Group) hookIndex(name string) int {
	return slices.IndexFunc(g.Hooks, func(h types.LifecycleHook) bool { return *h.LifecycleHookName == name })
}

func (c *Cloud) PutLifecycleHook(in *as.PutLifecycleHookInput) (*as.PutLifecycleHookOutput, error) {
	return change[as.PutLifecycleHookOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		return g.putHook(types.LifecycleHookSpecification{
			LifecycleHookName: in.LifecycleHookName, LifecycleTransition: in.LifecycleTransition,
			DefaultResult: in.DefaultResult, HeartbeatTimeout: in.HeartbeatTimeout,
			NotificationMetadata: in.NotificationMetadata, NotificationTargetARN: in.NotificationTargetARN, RoleARN: in.RoleARN,
		})
	})
}

// DeleteLifecycleHook first completes the hook's actions: ABANDON for launching instances, CONTINUE for terminating ones [G].
func (c *Cloud) DeleteLifecycleHook(in *as.DeleteLifecycleHookInput) (*as.DeleteLifecycleHookOutput, error) {
	return change[as.DeleteLifecycleHookOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		name := *in.LifecycleHookName
		at := g.hookIndex(name)
		if at < 0 {
			return invalid("No Lifecycle Hook found with name '%s' for group '%s'", name, *g.AutoScalingGroupName)
		}
		g.Hooks = slices.Delete(g.Hooks, at, at+1)
		for _, i := range slices.Concat(g.Members, g.Warm) {
			for n, a := range i.actions {
				if a.hook == name {
					i.actions[n].ends, i.actions[n].abandons = c.now, a.transition == launching
				}
			}
		}
		return nil
	})
}

func (c *Cloud) DescribeLifecycleHooks(in *as.DescribeLifecycleHooksInput) (*as.DescribeLifecycleHooksOutput, error) {
	g, err := c.Group(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	hooks := slices.DeleteFunc(reversed(g.Hooks), func(h types.LifecycleHook) bool {
		return len(in.LifecycleHookNames) > 0 && !slices.Contains(in.LifecycleHookNames, *h.LifecycleHookName)
	})
	return &as.DescribeLifecycleHooksOutput{LifecycleHooks: hooks}, atMost(50, "lifecycle hook names", in.LifecycleHookNames)
}
