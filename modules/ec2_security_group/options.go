package ec2securitygroup

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

type params struct {
	awsx.Connection
	Name        string            `arg:"name" doc:"Name of the group. It is compared exactly."`
	GroupID     *string           `arg:"group_id" doc:"Id of the group. With name or vpc_id, all must match."`
	Description string            `arg:"description" doc:"Description of a new group. AWS cannot change it later."`
	VPCID       *string           `arg:"vpc_id" doc:"The group's VPC. Without it, the group is sought in every VPC, and created in the default one."`
	Rules       []ruleOption      `arg:"rules" doc:"Inbound rules. Omitted means none, so purge_rules then revokes them all."`
	Egress      []ruleOption      `arg:"rules_egress" aliases:"egress_rules" doc:"Outbound rules. Left alone when omitted, so a new group allows all outbound traffic."`
	State       string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether the group should exist."`
	PurgeRules  bool              `arg:"purge_rules" default:"true" doc:"Whether to revoke the inbound rules that rules does not list."`
	PurgeEgress bool              `arg:"purge_rules_egress" aliases:"purge_egress_rules" default:"true" doc:"Whether to revoke the outbound rules that a given rules_egress does not list."`
	Tags        map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the group. Left alone when omitted."`
	PurgeTags   bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list."`
}

// ruleOption stands for one rule for each pair of its port ranges and its sources.
type ruleOption struct {
	Description      string `arg:"rule_desc" doc:"Description of the rule. Omitting it clears it."`
	IPv4             []any  `arg:"cidr_ip" doc:"IPv4 ranges, such as 10.0.0.0/16."`
	IPv6             []any  `arg:"cidr_ipv6" doc:"IPv6 ranges."`
	PrefixLists      []any  `arg:"ip_prefix" doc:"Ids of prefix lists."`
	GroupIDs         []any  `arg:"group_id" doc:"Ids of security groups. Another account's group is OWNER/ID/NAME or OWNER/NAME."`
	GroupNames       []any  `arg:"group_name" doc:"Names of security groups, which may include this one."`
	GroupDescription string `arg:"group_desc" doc:"Description with which to create a group_name that is not in the VPC."`
	Protocol         string `arg:"proto" default:"tcp" doc:"tcp, udp, icmp, icmpv6, all, or a protocol number."`
	Ports            []any  `arg:"ports" doc:"Ports, or ranges such as 8000-8080. They take the place of from_port and to_port."`
	FromPort         string `arg:"from_port" doc:"First port of a range. For ICMP, the type."`
	ToPort           string `arg:"to_port" doc:"Last port of a range. For ICMP, the code."`
	ICMPType         *int32 `arg:"icmp_type,omitempty" doc:"ICMP type, or -1 for all."`
	ICMPCode         *int32 `arg:"icmp_code,omitempty" doc:"ICMP code, or -1 for all, which is the default."`
}

func (p params) absent() bool { return p.State == "absent" }

func (p params) vpc() string { return strings.TrimSpace(aws.ToString(p.VPCID)) }

func (p params) groupID() string { return strings.TrimSpace(aws.ToString(p.GroupID)) }

// vpcIsBlank reports a vpc_id that was given empty. It matches no group, where an omitted one matches any.
func (p params) vpcIsBlank() bool { return p.VPCID != nil && p.vpc() == "" }

func (p params) check() error {
	noName := strings.TrimSpace(p.Name) == ""
	switch {
	case p.GroupID != nil && p.groupID() == "":
		return errors.New("group_id is empty: give an id, or omit it")
	case noName && (p.GroupID == nil || !p.absent()):
		return errors.New("name is empty")
	case p.absent():
		return nil
	}
	return resource.CheckTags("tags", p.Tags)
}

// checkNewGroup refuses what CreateSecurityGroup would.
func checkNewGroup(name, description string) error {
	switch {
	case ec2x.IsSecurityGroupID(name):
		return fmt.Errorf("a group's name cannot start with sg-, as %q does; an id goes in group_id", name)
	case strings.TrimSpace(description) == "":
		return fmt.Errorf("the new group %s needs a description", name)
	}
	return errors.Join(checkText("a group's name", name), checkText("a group's description", description))
}

func checkText(what, text string) error {
	const punctuation = "._-:/()#,@[]+=&;{}!$*"
	refused := func(r rune) bool {
		alphanumeric := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !alphanumeric && r != ' ' && !strings.ContainsRune(punctuation, r)
	}
	if len(text) > 255 || strings.ContainsFunc(text, refused) {
		return fmt.Errorf("%s can have up to 255 letters, digits, spaces and characters of %s but is %q", what, punctuation, text)
	}
	return nil
}
