package ec2securitygroup

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// packet comes from an address, which may also be in a group or a prefix list.
type packet struct {
	protocol string
	port     int32
	address  netip.Addr
	memberOf string
}

func allows(rules []ec2fake.Rule, p packet) bool {
	return slices.ContainsFunc(rules, func(r ec2fake.Rule) bool {
		ports := r.From <= p.port && p.port <= r.To
		if r.Protocol == "icmp" {
			ports = r.From == -1 || r.From == p.port
		}
		if r.Protocol != "-1" && (r.Protocol != p.protocol || !ports) {
			return false
		}
		prefix, err := netip.ParsePrefix(r.Source)
		return r.Source == p.memberOf || err == nil && prefix.Contains(p.address)
	})
}

// trial is one random change of both directions, at a small quota.
type trial struct {
	*account
	random    *rand.Rand
	old, next map[bool][]ec2fake.Rule // by whether they are outbound
	shared    map[bool][]packet
	// gaps tells of each call after which shared traffic was blocked.
	gaps []string
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (x *trial) randomRules(kept []ec2fake.Rule) []ec2fake.Rule {
	rules := slices.Clone(kept)
	for range x.firewalls.Quota - len(kept) - x.random.IntN(2) {
		r := ec2fake.Rule{Protocol: pick(x.random, "tcp", "tcp", "tcp", "tcp", "udp", "icmp", "-1"), From: -1, To: -1}
		r.Source = pick(x.random, "10.0.0.0/8", "10.1.0.0/16", "10.1.1.0/24", "10.2.0.0/16", "0.0.0.0/0", "::/0", "pl-1", x.nodes)
		if r.Protocol != "-1" {
			r.From = x.random.Int32N(6)
		}
		if r.Protocol == "tcp" || r.Protocol == "udp" {
			r.To = r.From + x.random.Int32N(3)
		}
		rules = append(rules, r)
	}
	return sets.Distinct(rules)
}

func (x *trial) prepare() {
	x.firewalls.Quota = pick(x.random, 5, 5, 5, 8)
	x.firewalls.PrefixLists["pl-1"] = 1
	for _, egress := range []bool{false, true} {
		x.old[egress] = x.randomRules(nil)
		x.next[egress] = x.randomRules(x.old[egress][:x.random.IntN(2)])
		x.firewalls.SetRules(x.web, egress, x.old[egress])
		for range 200 {
			address := pick(x.random, "10.1.1.1", "10.1.2.1", "10.2.0.1", "10.3.0.1", "192.0.2.1", "2001:db8::1")
			p := packet{pick(x.random, "tcp", "tcp", "udp", "icmp"), x.random.Int32N(8), netip.MustParseAddr(address), pick(x.random, "", "pl-1", x.nodes)}
			if allows(x.old[egress], p) && allows(x.next[egress], p) {
				x.shared[egress] = append(x.shared[egress], p)
			}
		}
	}
	x.firewalls.Quota += pick(x.random, 0, 0, 1, 10)
}

func items(rules []ec2fake.Rule) []args {
	list := []args{}
	for _, r := range rules {
		option := "cidr_ip"
		if strings.HasPrefix(r.Source, "sg-") {
			option = "group_id"
		} else if strings.HasPrefix(r.Source, "pl-") {
			option = "ip_prefix"
		}
		list = append(list, args{"proto": r.Protocol, "from_port": r.From, "to_port": r.To, option: r.Source})
	}
	return list
}

// checkCall runs after every call.
func (x *trial) checkCall(call awstest.Call) {
	for egress, packets := range x.shared {
		now := x.firewalls.Rules(x.web, egress)
		if i := slices.IndexFunc(packets, func(p packet) bool { return !allows(now, p) }); i >= 0 {
			x.gaps = append(x.gaps, fmt.Sprintf("%s blocks %v, on the way from %v to %v", call.Operation, packets[i], x.old[egress], x.next[egress]))
		}
	}
	var written []types.IpPermission
	switch in := call.Input.(type) {
	case *ec2.AuthorizeSecurityGroupIngressInput:
		written = in.IpPermissions
	case *ec2.RevokeSecurityGroupIngressInput:
		written = in.IpPermissions
	}
	for r := range storedRules(written, nil) {
		asStored := ec2fake.Rule{Protocol: r.protocol, From: r.from, To: r.to, Source: r.source}
		if slices.Contains(x.old[false], asStored) && slices.Contains(x.next[false], asStored) {
			x.t.Errorf("%s names %v, which does not change", call.Operation, r)
		}
	}
}

func (x *trial) run() (outcome string) {
	x.prepare()
	given := map[bool][]args{false: items(x.next[false]), true: items(x.next[true])}
	fault := pick(x.random, "", "", "refused rule", "lost reply", "interruption")
	if fault == "refused rule" {
		egress := pick(x.random, false, true)
		given[egress] = append(given[egress], args{"ports": 99, "ip_prefix": "pl-unknown"})
	}
	task := x.task(given[false]...).With(args{"rules_egress": given[true]}).Diff()
	predicted := x.ok(task.Check())
	others := func() []types.SecurityGroup {
		return slices.DeleteFunc(awstest.Copy[[]types.SecurityGroup](x.ec2.SecurityGroups), func(g types.SecurityGroup) bool { return *g.GroupId == x.web })
	}
	bystanders := others()

	ctx, interrupt := context.WithCancel(x.t.Context())
	defer interrupt()
	unlucky := 1 + x.random.IntN(5)
	x.aws.After = func(call awstest.Call) error {
		x.checkCall(call)
		if call.Writes() && x.aws.Writes() == unlucky && fault == "interruption" {
			interrupt()
		}
		if call.Writes() && x.aws.Writes() == unlucky && fault == "lost reply" {
			return awstest.LostReply
		}
		return nil
	}
	result := ansiblemodtest.Run(ctx, x.t, x.module, task)
	revokedFirst := strings.Contains(result.Get("warnings").Raw, "revoked first")
	if ctx.Err() != nil {
		result = ansiblemodtest.Run(x.t.Context(), x.t, x.module, task)
	}
	revokedFirst = revokedFirst || strings.Contains(result.Get("warnings").Raw, "revoked first")
	if revokedFirst && x.fitsWithoutAGap() || !revokedFirst && x.gaps != nil {
		x.t.Errorf("%q, with the result %s", x.gaps, result.Raw)
	}
	if !reflect.DeepEqual(bystanders, others()) {
		x.t.Error("another group was changed")
	}
	if result.Get("failed").Bool() {
		return x.checkFailure(result.Get("msg").Str, fault)
	}
	if ctx.Err() == nil && result.Get("diff").Raw != predicted.Get("diff").Raw {
		x.t.Errorf("predicted %s, got %s", predicted.Raw, result.Raw)
	}
	for egress, rules := range x.next {
		x.wantRules(x.web, egress, lines(rules)...)
	}
	if revokedFirst {
		return "revoked first"
	}
	if x.aws.Count("ModifySecurityGroupRules") > 0 {
		return "changed in place"
	}
	return "changed"
}

// fitsWithoutAGap reports whether the quota has room for the old and the new rules together.
func (x *trial) fitsWithoutAGap() bool {
	together := func(egress bool) int { return len(sets.Distinct(slices.Concat(x.old[egress], x.next[egress]))) }
	return max(together(false), together(true)) <= x.firewalls.Quota
}

func (x *trial) checkFailure(message, fault string) (outcome string) {
	for egress, rules := range x.old {
		if lost := sets.Without(rules, x.firewalls.Rules(x.web, egress)); lost != nil {
			x.t.Errorf("%v was lost: %s", lost, message)
		}
	}
	if fault == "refused rule" {
		return fault
	}
	if !strings.Contains(message, "More rules would come than go") {
		x.t.Errorf("the task failed: %s", message)
	}
	return "no room"
}

func TestSharedTrafficIsNeverBlocked(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(300) {
		inAccount(t, func(a *account) {
			x := &trial{account: a, random: rand.New(rand.NewPCG(seed, 0))}
			x.old = map[bool][]ec2fake.Rule{}
			x.next = map[bool][]ec2fake.Rule{}
			x.shared = map[bool][]packet{}
			outcomes[x.run()]++
		})
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	t.Log(outcomes)
	if len(outcomes) != 5 {
		t.Errorf("the seeds miss a kind of outcome: %v", outcomes)
	}
}
