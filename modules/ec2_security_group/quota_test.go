package ec2securitygroup

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func networks(count int) (ranges []string) {
	for n := range count {
		ranges = append(ranges, fmt.Sprintf("10.0.%d.0/24", n))
	}
	return ranges
}

func TestAFullGroup(t *testing.T) {
	inAccount(t, func(a *account) {
		ranges := networks(60)
		a.converges(a.task(args{"ports": 80, "cidr_ip": ranges}))
		a.converges(a.task(args{"ports": 443, "cidr_ip": ranges}))
		if a.aws.Count("ModifySecurityGroupRules") != 0 {
			t.Error("rules that share no traffic need no further permission")
		}
		revokes := a.aws.Count("RevokeSecurityGroupIngress")
		a.converges(a.task(args{"ports": "443-444", "cidr_ip": ranges}))
		old := lines(a.firewalls.Rules(a.web, false))
		ansiblemodtest.Fails(a.t, a.module, a.task(args{"ports": "443,444", "cidr_ip": ranges}), "raise the quota")
		if a.aws.Count("RevokeSecurityGroupIngress") != revokes {
			t.Error("a rule with wanted traffic was revoked")
		}
		ansiblemodtest.Fails(a.t, a.module, a.task(args{"ports": "1,2", "cidr_ip": ranges}), "all its old rules")
		a.wantRules(a.web, false, old...)

		a.firewalls.PrefixLists["pl-large"] = 61
		ansiblemodtest.Fails(a.t, a.module, a.task(args{"ports": 443, "ip_prefix": "pl-large"}), "all its old rules")
		a.wantRules(a.web, false, old...)
		a.wantWarning(a.converges(a.task(args{"ports": 443, "group_name": "nodes"})), "revoked first")
		a.wantRules(a.web, false, "tcp 443 443 "+a.nodes)
	})
}

// A policy that was written for the Python module allows neither call.
func TestAFullGroupNeedsNoFurtherPermission(t *testing.T) {
	for _, denied := range []string{"DescribeSecurityGroupRules", "ModifySecurityGroupRules"} {
		inAccount(t, func(a *account) {
			a.ok(a.task(args{"ports": 443, "cidr_ip": networks(40)}))
			a.aws.Before = func(call awstest.Call) error {
				if call.Operation == denied {
					return awstest.Denied
				}
				return nil
			}
			a.wantWarning(a.converges(a.task(args{"ports": "443-444", "cidr_ip": networks(45)})), denied)
		})
	}
}

// failsAndKeepsItsRules changes a full group in a way that revokes, authorizes and modifies, and meets the fault.
func (a *account) failsAndKeepsItsRules(fault func()) {
	a.t.Helper()
	a.firewalls.Quota = 3
	a.ok(a.task(ssh, args{"ports": 443, "cidr_ip": networks(2)}))
	old := a.firewalls.Rules(a.web, false)
	fault()
	ansiblemodtest.Fails(a.t, a.module, a.task(args{"ports": "443-444", "cidr_ip": networks(3)}), "")
	if lost := sets.Without(old, a.firewalls.Rules(a.web, false)); lost != nil {
		a.t.Errorf("%v was lost", lost)
	}
}

func TestAModificationThatIsAppliedInPartIsUndone(t *testing.T) {
	inAccount(t, func(a *account) {
		a.failsAndKeepsItsRules(func() {
			a.aws.Before = func(call awstest.Call) error {
				in, modifies := call.Input.(*ec2.ModifySecurityGroupRulesInput)
				if !modifies {
					return nil
				}
				a.aws.Before = nil
				_, _ = a.firewalls.ModifySecurityGroupRules(&ec2.ModifySecurityGroupRulesInput{GroupId: in.GroupId, SecurityGroupRules: in.SecurityGroupRules[:1]})
				return awstest.Refusal("InvalidParameterValue", "no")
			}
		})
	})
}

func TestARollbackGoesOnAfterAFailure(t *testing.T) {
	inAccount(t, func(a *account) {
		a.failsAndKeepsItsRules(func() {
			a.aws.Before = func(call awstest.Call) error {
				if call.Operation == "ModifySecurityGroupRules" {
					return awstest.LostReply
				}
				return nil
			}
		})
	})
}

func TestAnUnconfirmedRevocationIsUndone(t *testing.T) {
	inAccount(t, func(a *account) {
		a.failsAndKeepsItsRules(func() {
			a.aws.After = func(call awstest.Call) error {
				if call.Operation != "RevokeSecurityGroupIngress" {
					return nil
				}
				a.aws.After = nil
				a.aws.Before = func(call awstest.Call) error {
					if call.Operation == "AuthorizeSecurityGroupIngress" {
						return nil
					}
					return awstest.LostReply
				}
				return awstest.LostReply
			}
		})
	})
}
