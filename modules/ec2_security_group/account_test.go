package ec2securitygroup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

// account has two VPCs, each with the groups default, nodes and web. The tasks are about web in the second.
type account struct {
	t         *testing.T
	aws       *awstest.Account
	ec2       *ec2fake.Service
	firewalls *ec2fake.Firewalls
	module    ansiblemodtest.Module
	vpc       string
	web       string
	nodes     string
}

func inAccount(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := &account{t: t, aws: awstest.New()}
		a.ec2 = ec2fake.Of(a.aws)
		a.firewalls = ec2fake.FirewallsOf(a.aws)
		a.module = a.aws.Bind(Module)
		seeded := a.ec2.Seed()
		a.vpc = seeded.VPCID
		a.web = seeded.SecurityGroupIDs["web"]
		a.nodes = seeded.SecurityGroupIDs["nodes"]
		test(a)
	})
}

func (a *account) task(rules ...args) args {
	return args{"name": "web", "description": "web", "vpc_id": a.vpc, "rules": rules}
}

func (a *account) converges(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.Converges(a.t, a.module, task, a.aws.Writes)
}

func (a *account) ok(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.OK(a.t, a.module, task)
}

// refuses checks that the task fails before any write.
func (a *account) refuses(task args, message string) {
	a.t.Helper()
	before := a.aws.Writes()
	ansiblemodtest.Fails(a.t, a.module, task, message)
	if a.aws.Writes() != before {
		a.t.Errorf("%v wrote before it failed", task)
	}
}

func lines(rules []ec2fake.Rule) []string {
	var texts []string
	for _, r := range rules {
		texts = append(texts, strings.TrimSpace(fmt.Sprintln(r.Protocol, r.From, r.To, r.Source, r.Description)))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (a *account) wantRules(group string, egress bool, want ...string) {
	a.t.Helper()
	slices.Sort(want)
	if got := lines(a.firewalls.Rules(group, egress)); !slices.Equal(got, want) {
		a.t.Errorf("the rules are %q, want %q", got, want)
	}
}

func (a *account) wantWarning(result gjson.Result, text string) {
	a.t.Helper()
	if !strings.Contains(result.Get("warnings").Raw, text) {
		a.t.Errorf("no warning says %q: %s", text, result.Raw)
	}
}
