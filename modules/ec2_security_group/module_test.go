package ec2securitygroup

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

const private = "10.0.0.0/8"

var ssh = args{"ports": 22, "cidr_ip": private}

func TestRulesAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		item args
		want []string
	}{
		{args{"ports": "80, 90-85", "cidr_ip": private}, []string{"tcp 80 80 10.0.0.0/8", "tcp 85 90 10.0.0.0/8"}},
		{args{"from_port": "22", "to_port": 22, "cidr_ip": []any{[]any{private, " 10.1.2.3/8"}, []any{}}, "group_id": nil}, []string{"tcp 22 22 10.0.0.0/8"}},
		{args{"ports": 1, "from_port": 2, "to_port": 3, "cidr_ip": private, "group_name": ""}, []string{"tcp 1 1 10.0.0.0/8"}},
		{args{"proto": 17, "ports": 53, "cidr_ipv6": "2001:DB8:0:0:0:1:0:1/96"}, []string{"udp 53 53 2001:db8::1:0:0/96"}},
		{args{"proto": "all", "from_port": "all", "to_port": "all", "cidr_ip": private}, []string{"-1 -1 -1 10.0.0.0/8"}},
		{args{"proto": 50, "from_port": 1, "to_port": 9, "cidr_ip": private}, []string{"50 -1 -1 10.0.0.0/8"}},
		{args{"proto": "ICMP", "from_port": -1, "to_port": -1, "cidr_ip": private}, []string{"icmp -1 -1 10.0.0.0/8"}},
		{args{"proto": "icmp", "from_port": 8, "to_port": -1, "cidr_ip": private}, []string{"icmp 8 -1 10.0.0.0/8"}},
		{args{"proto": 58, "icmp_type": 0, "icmp_code": 0, "cidr_ipv6": "::/0"}, []string{"icmpv6 0 0 ::/0"}},
		{args{"ports": 80, "group_id": "amazon-elb/amazon-elb-sg"}, []string{"tcp 80 80 sg-843f59ed"}},
		{args{"ports": 80, "group_id": "amazon-elb/sg-843f59ed/amazon-elb-sg"}, []string{"tcp 80 80 sg-843f59ed"}},
	} {
		inAccount(t, func(a *account) {
			a.converges(a.task(c.item))
			a.wantRules(a.web, false, c.want...)
		})
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	inAccount(t, func(a *account) {
		a.ok(a.task(ssh))
		for message, item := range map[string]args{
			"no address range":  {"ports": 22, "cidr_ip": "10.0.0.1"},
			"source is empty":   {"ports": 22, "cidr_ip": ""},
			"its source is":     {"ports": 22, "group_id": []any{" "}},
			"list has an empty": {"ports": 22, "cidr_ip": []any{"192.0.2.0/24", ""}},
			"has an empty item": {"ports": []any{80, ""}, "cidr_ip": private},
			"needs ports":       {"from_port": 22, "cidr_ip": private},
			"to 65535, not":     {"ports": 70000, "cidr_ip": private},
			"0 to 65535":        {"from_port": -1, "to_port": -1, "cidr_ip": private},
			"is above":          {"from_port": 9, "to_port": 1, "cidr_ip": private},
			"proto must":        {"proto": "sctp", "cidr_ip": private},
			"need the proto":    {"icmp_type": 8, "cidr_ip": private},
			"rule_desc":         ssh.With(args{"rule_desc": "Bob's"}),
			"goes in group_nam": {"ports": 22, "group_id": "nodes"},
			"give group_desc":   {"ports": 22, "group_name": "node*"},
		} {
			a.refuses(a.task(item), message)
		}
		for _, option := range []string{"rules", "rules_egress"} {
			for _, blank := range []any{"", " \n", []any{""}, []any{nil}, args{}} {
				a.refuses(a.task(ssh).With(args{option: blank}), option)
			}
		}
		a.refuses(a.task().With(args{"vpc_id": ""}), "vpc_id is empty")
		a.refuses(a.task().With(args{"group_id": a.nodes}), "no security group has both")
		a.refuses(a.task().With(args{"name": "sg-1"}), "cannot start with sg-")
	})
}

func TestOnlyTheNamedGroupIsDeleted(t *testing.T) {
	inAccount(t, func(a *account) {
		absent := args{"state": "absent"}
		a.refuses(absent.With(args{"name": "web"}), "several security groups")
		a.refuses(absent.With(args{"name": ""}), "name is empty")
		a.refuses(absent.With(args{"name": "web", "group_id": ""}), "group_id is empty")
		a.ec2.AddSecurityGroup(a.vpc, "only")
		for _, task := range []args{{"name": "on*"}, {"name": a.web}, {"name": "only", "vpc_id": ""}, {"name": "only", "group_id": a.web}} {
			if a.ok(absent.With(task)).Get("changed").Bool() {
				t.Errorf("%v deleted a group", task)
			}
		}
		a.converges(absent.With(args{"name": "only"}))
		a.ok(a.task(args{"ports": 1, "group_id": a.nodes}))
		ansiblemodtest.Fails(a.t, a.module, absent.With(args{"group_id": a.nodes}), "DependencyViolation")
	})
}

func TestDescriptionsChangeInPlace(t *testing.T) {
	inAccount(t, func(a *account) {
		a.ok(a.task(ssh))
		a.converges(a.task(ssh.With(args{"rule_desc": "office"})))
		a.wantRules(a.web, false, "tcp 22 22 10.0.0.0/8 office")
		a.wantWarning(a.converges(a.task(ssh).With(args{"description": "other"})), "keeps its description")
		a.wantRules(a.web, false, "tcp 22 22 10.0.0.0/8")
		if a.aws.Count("RevokeSecurityGroupIngress") > 0 {
			t.Error("a rule was revoked")
		}
	})
}

func TestPurging(t *testing.T) {
	inAccount(t, func(a *account) {
		a.firewalls.SetRules(a.web, false, []ec2fake.Rule{{Protocol: "tcp", From: 22, To: 22, Source: "10.1.2.3/8"}})
		a.converges(a.task(ssh, ssh.With(args{"ports": 80})).With(args{"purge_rules": false}))
		a.wantRules(a.web, false, "tcp 22 22 10.1.2.3/8", "tcp 80 80 10.0.0.0/8")
		a.wantWarning(a.converges(a.task(args{"ports": 22})), "has no source")
		a.wantRules(a.web, false)
	})
}

func TestDefaultEgress(t *testing.T) {
	inAccount(t, func(a *account) {
		open := a.converges(a.task().With(args{"name": "open"})).Get("group_id").Str
		a.wantRules(open, true, "-1 -1 -1 0.0.0.0/0")

		a.ec2.VPCs[1].Ipv6CidrBlockAssociationSet = []types.VpcIpv6CidrBlockAssociation{{}}
		a.firewalls.Lag = 5 * time.Second
		shut := a.task().With(args{"name": "shut"})
		id := a.converges(shut.With(args{"rules_egress": []args{ssh}})).Get("group_id").Str
		a.ok(shut)
		a.wantRules(id, true, "tcp 22 22 10.0.0.0/8")
		a.converges(shut.With(args{"rules_egress": []args{}}))
		a.wantRules(id, true)

		ipv4Only := a.task().With(args{"name": "ipv4", "rules_egress": []args{{"proto": "all", "cidr_ip": "0.0.0.0/0"}}})
		a.wantRules(a.converges(ipv4Only).Get("group_id").Str, true, "-1 -1 -1 0.0.0.0/0")
	})
}

func TestGroupNames(t *testing.T) {
	inAccount(t, func(a *account) {
		peer := a.ec2.AddSecurityGroup(*a.ec2.VPCs[0].VpcId, "peer")
		a.converges(a.task(args{"ports": 1, "group_name": "web, nodes, peer", "group_id": a.nodes}))
		a.wantRules(a.web, false, "tcp 1 1 "+a.web, "tcp 1 1 "+a.nodes, "tcp 1 1 "+peer)

		a.converges(a.task(args{"ports": 1, "group_name": "peer", "group_desc": "ours"}))
		made := a.ec2.SecurityGroups[len(a.ec2.SecurityGroups)-1]
		a.wantRules(a.web, false, "tcp 1 1 "+*made.GroupId)
		if *made.VpcId != a.vpc {
			t.Errorf("the new group is in %s", *made.VpcId)
		}

		a.ec2.VPCs[1].IsDefault = new(true)
		id := a.converges(args{"name": "new", "description": "x", "rules": []args{{"ports": 1, "group_name": "nodes"}}}).Get("group_id").Str
		a.wantRules(id, false, "tcp 1 1 "+a.nodes)
	})
}

func TestCheckModePreviewsAFirstDeployment(t *testing.T) {
	inAccount(t, func(a *account) {
		task := a.task(args{"ports": 1, "group_name": "later"}, args{"ports": 2, "group_id": ""}).With(args{"name": "new"})
		result := a.ok(task.Check().Diff())
		if result.Get("diff.after.rules").Raw != `["tcp 1 later"]` || !strings.HasPrefix(result.Get("group_id").Str, "made-in-check-mode:") {
			t.Errorf("got %s", result.Raw)
		}
	})
}

func TestTwoRunsAtOnce(t *testing.T) {
	inAccount(t, func(a *account) {
		a.firewalls.Lag = 3 * time.Second
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() {
				if result := ansiblemodtest.Run(a.t.Context(), a.t, a.module, a.task(ssh).With(args{"name": "new"})); result.Get("failed").Bool() {
					t.Error(result.Raw)
				}
			})
		}
		runs.Wait()
		a.wantRules(*a.ec2.SecurityGroups[6].GroupId, false, "tcp 22 22 10.0.0.0/8")
	})
}

// The repeat of a call that never arrived is refused for the one rule that someone else has added.
func TestADuplicateIsNoProofThatALostCallSucceeded(t *testing.T) {
	inAccount(t, func(a *account) {
		a.ok(a.task(args{"ports": "80-81", "cidr_ip": private}))
		a.aws.Before = func(call awstest.Call) error {
			if !call.Writes() {
				return nil
			}
			a.aws.Before = nil
			a.firewalls.SetRules(a.web, false, append(a.firewalls.Rules(a.web, false), ec2fake.Rule{Protocol: "tcp", From: 80, To: 80, Source: private}))
			return awstest.LostReply
		}
		a.ok(a.task(args{"ports": "80,81", "cidr_ip": private}))
		a.wantRules(a.web, false, "tcp 80 80 10.0.0.0/8", "tcp 81 81 10.0.0.0/8")
	})
}

// Depending on Ansible's release, a template gives a null or an empty text for a variable that holds nothing.
func TestANullCountsAsEmpty(t *testing.T) {
	inAccount(t, func(a *account) {
		a.ok(a.task(ssh))
		web := args{"ports": 80, "cidr_ip": private}
		for _, key := range []string{"cidr_ip", "cidr_ipv6", "ip_prefix", "group_id", "group_name"} {
			a.refuses(a.task(web, args{"ports": 22, key: nil}), "rules[1]: its source is empty")
			a.refuses(a.task(ssh).With(args{"egress_rules": []args{{"ports": 22, key: []any{nil}}}}), "its source is empty")
		}
		a.refuses(a.task(args{"ports": 22, "cidr_ip": []any{"192.0.2.0/24", nil}}), "empty item")
		a.refuses(a.task(args{"ports": []any{80, nil}, "cidr_ip": private}), "empty item")
		a.wantWarning(a.ok(a.task(ssh, args{"ports": 80, "cidr_ip": []any{}}, args{"ports": 81})), "has no source")

		a.ec2.AddSecurityGroup(*a.ec2.VPCs[0].VpcId, "elsewhere")
		a.refuses(a.task(ssh).With(args{"name": "elsewhere", "vpc_id": nil}), "vpc_id is empty")
		absent := args{"name": "elsewhere", "state": "absent"}
		a.refuses(absent.With(args{"group_id": nil}), "group_id is empty")
		ansiblemodtest.Unchanged(a.t, a.module, absent.With(args{"vpc_id": nil}))
	})
}
