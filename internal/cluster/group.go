package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// Every group has these tags, and passes them on to its nodes.
const (
	tagCluster   = "ansiblego:cluster"
	tagNodeGroup = "ansiblego:node-group"
	tagImage     = "ansiblego:image"
	tagSerial    = "deployment_serial"
)

// These tags record what runs have done. Groups made by 0.1.0 have none of them.
const (
	// tagReplaces names the group that an upgrade built this one to replace, and tagPreviousImage that group's image.
	// An added node group replaces a group that has left the file and shares a balancer with it.
	tagReplaces      = "ansiblego:replaces"
	tagPreviousImage = "ansiblego:previous-image"
	// tagAdded marks a node group that the upgrade under way has added. It lists
	// the groups that had left the file by then, since one may be its former name.
	tagAdded = "ansiblego:added"
	// tagUnfinished marks a new group until it has all that it inherits, which takes several calls.
	tagUnfinished = "ansiblego:unfinished"
	// tagLastRun is the last upgrade, retire or rollback that began, with the upgrade's generation: "retire 2".
	tagLastRun = "ansiblego:last-run"
	// tagDestroyed lists the names that destroy was last given, so that a rerun can be told from a typing mistake.
	tagDestroyed = "ansiblego:destroyed"
)

const maxTagValue = 256

// group is one generation of one node group.
type group struct {
	asg       types.AutoScalingGroup
	name      string
	nodeGroup string
	serial    int
}

var namePattern = regexp.MustCompile(`^([^.]+)\.([a-z0-9_-]+)\.([1-9][0-9]{0,8})$`)

func groupName(cluster, nodeGroup string, serial int) string {
	return fmt.Sprintf("%s.%s.%d", cluster, nodeGroup, serial)
}

// parseName reads a name such as demo.web.1. ok is false if it is not one of the cluster's.
func parseName(cluster, name string) (nodeGroup string, serial int, ok bool) {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil || parts[1] != cluster {
		return "", 0, false
	}
	serial, _ = strconv.Atoi(parts[3])
	return parts[2], serial, true
}

func (g *group) tag(key string) string {
	value, _ := asgx.LookUpTag(&g.asg, key)
	return value
}

func (g *group) added() bool {
	_, marked := asgx.LookUpTag(&g.asg, tagAdded)
	return marked
}

func (g *group) unfinished() bool { return g.tag(tagUnfinished) != "" }

func (g *group) deleting() bool { return asgx.Deleting(&g.asg) }

// rollout returns the record of an ec2_asg rollout in the group. It is nil if there is none that can be read.
func (g *group) rollout() *rollout.Record {
	record, _ := rollout.Find(&g.asg)
	return record
}

// desired returns the desired capacity, without the spare nodes that a rollout adds for a while.
func (g *group) desired() int32 {
	if record := g.rollout(); record != nil {
		return record.FinalSizes(&g.asg).Desired
	}
	return aws.ToInt32(g.asg.DesiredCapacity)
}

// emptied reports whether the group's deletion has begun.
func (g *group) emptied() bool { return g.deleting() || g.maxSize() == 0 }

func (g *group) maxSize() int32 { return aws.ToInt32(g.asg.MaxSize) }

// load returns the capacity that a successor must take over. Protected nodes
// outlast a scale-in, so they count too, unless the cluster may shrink.
func (g *group) load(allowShrink bool) int32 {
	if allowShrink {
		return g.desired()
	}
	protected := asgx.Select(g.asg.Instances, func(i types.Instance) bool {
		return asgx.Viable(i) && aws.ToBool(i.ProtectedFromScaleIn)
	})
	spare := max(aws.ToInt32(g.asg.DesiredCapacity)-g.desired(), 0) // a rollout may protect its spare nodes too
	return max(g.desired(), asgx.Capacity(protected)-spare)
}

func (g *group) balancers() []string { return serving.Attached(&g.asg) }

const latticeType = "vpc-lattice"

func (g *group) latticeTargetGroups() []string {
	var ids []string
	for _, source := range g.asg.TrafficSources {
		if aws.ToString(source.Type) == latticeType {
			ids = append(ids, aws.ToString(source.Identifier))
		}
	}
	return ids
}

func (g *group) subnets() []string {
	return strings.FieldsFunc(aws.ToString(g.asg.VPCZoneIdentifier), func(r rune) bool { return r == ',' || r == ' ' })
}

// checkTags refuses a group that only has the name of one of ours.
func (g *group) checkTags(cluster string) error {
	if g.tag(tagCluster) == cluster && g.tag(tagSerial) == strconv.Itoa(g.serial) && g.tag(tagImage) != "" {
		return nil
	}
	return fmt.Errorf("the group %s lacks the tags that these playbooks give it (%s=%s, %s=%d and %s), so it may be someone else's. "+
		"Restore the tags, or choose another cluster name", g.name, tagCluster, cluster, tagSerial, g.serial, tagImage)
}

// fleet is a cluster's groups, the oldest generation first.
type fleet []*group

func newFleet(cluster string, all []types.AutoScalingGroup) fleet {
	var f fleet
	for _, found := range all {
		name := aws.ToString(found.AutoScalingGroupName)
		if nodeGroup, serial, ok := parseName(cluster, name); ok {
			f = append(f, &group{asg: found, name: name, nodeGroup: nodeGroup, serial: serial})
		}
	}
	sorting.SortFunc(f, func(a, b *group) int { return cmp.Or(cmp.Compare(a.serial, b.serial), cmp.Compare(a.name, b.name)) })
	return f
}

// find returns nil when there is no such group.
func (f fleet) find(name string) *group {
	for _, g := range f {
		if g.name == name {
			return g
		}
	}
	return nil
}

func (f fleet) where(test func(*group) bool) fleet {
	return slices.DeleteFunc(slices.Clone(f), func(g *group) bool { return !test(g) })
}

// live leaves out the groups that AWS is deleting, which take no more writes.
func (f fleet) live() fleet { return f.where(func(g *group) bool { return !g.deleting() }) }

func (f fleet) names() []string {
	var names []string
	for _, g := range f {
		names = append(names, g.name)
	}
	return names
}

// accountID is empty if there is no group.
func (f fleet) accountID() string {
	if len(f) == 0 {
		return ""
	}
	parsed, _ := arn.Parse(aws.ToString(f[0].asg.AutoScalingGroupARN))
	return parsed.AccountID
}

func (f fleet) String() string { return cmp.Or(strings.Join(f.names(), ", "), "no group") }

func (f fleet) balancers() []string {
	var ids []string
	for _, g := range f {
		ids = append(ids, g.balancers()...)
	}
	return sets.Sorted(ids)
}

// record returns a tag that is written to every group. It is written in the
// fleet's order, so the first group that has it has the latest value.
func (f fleet) record(key string) string {
	for _, g := range f.live() {
		if value := g.tag(key); value != "" {
			return value
		}
	}
	return ""
}

// tagList joins as many of the names as fit in a tag.
func tagList(names []string) string {
	for len(strings.Join(names, " ")) > maxTagValue {
		names = names[:len(names)-1]
	}
	return strings.Join(names, " ")
}
