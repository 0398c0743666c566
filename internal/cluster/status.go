package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// GroupStatus is one group, as the summary shows it.
type GroupStatus struct {
	Name          string `json:"name" doc:"Name of the group."`
	NodeGroup     string `json:"node_group" doc:"Its node group."`
	Generation    int    `json:"generation" doc:"Its serial."`
	ImageID       string `json:"image_id" doc:"Its image."`
	PreviousImage string `json:"previous_image_id" doc:"The image of the group that it replaced, or empty."`
	MinSize       int32  `json:"min_size" doc:"Fewest nodes."`
	Desired       int32  `json:"desired_capacity" doc:"Desired capacity."`
	MaxSize       int32  `json:"max_size" doc:"Most nodes."`
	Serving       int32  `json:"serving" doc:"The capacity that is in service and passes its health checks."`
}

// report is one reading of the cluster.
type report struct {
	run       *run
	fleet     fleet
	state     state
	images    images
	balancers serving.Balancers
}

// summaryTimeout bounds how long a failure waits for its summary.
const summaryTimeout = 10 * time.Second

// describe returns the part of a result that says where the cluster stands.
func (r *run) describe(ctx context.Context, f fleet) (_ *Result, err error) {
	rep := report{run: r, fleet: f, state: stateOf(r.spec, f)}
	if rep.images, err = r.account.images(ctx); err != nil {
		return nil, err
	}
	if rep.balancers, err = serving.Read(ctx, r.account.cfg, f.balancers()); err != nil {
		return nil, err
	}
	result := &Result{Upgrading: rep.state.upgrading}
	for _, g := range f {
		result.Groups = append(result.Groups, rep.statusOf(g))
	}
	result.Summary = rep.summary(result.Groups)
	return result, nil
}

// attachSummary adds the summary to a failure, if there is a cluster and it can be read.
func (r *run) attachSummary(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, summaryTimeout)
	defer cancel()
	f, err := r.account.fleet(ctx)
	if err != nil || len(f) == 0 {
		return
	}
	result, err := r.describe(ctx, f)
	if err != nil {
		return
	}
	// During an upgrade the next step already follows from what is unfinished.
	nothingToEnd := (r.action == Retire || r.action == Rollback) && !r.writes()
	if !result.Upgrading && !nothingToEnd {
		result.Summary[len(result.Summary)-1] = fmt.Sprintf("Next: fix the error above, and run %s.yml again.", r.action)
	}
	ansiblemod.Attach(ctx, "summary", result.Summary)
}

// result is that of a run that succeeds. applied says that its steps have been made.
func (r *run) result(ctx context.Context, f fleet, applied bool) (*Result, error) {
	result, err := r.describe(ctx, f)
	if err != nil {
		return nil, err
	}
	result.Inventory = r.inventory
	result.Built = r.built
	result.Memory = r.nextMemory(applied)
	if applied {
		result.Deleted = r.deleted()
	} else if r.writes() {
		var lines []string
		for _, s := range r.steps {
			lines = append(lines, "Would "+s.name+".")
		}
		withoutNextStep := result.Summary[:len(result.Summary)-1]
		result.Summary = slices.Concat(withoutNextStep, lines)
	}
	return result, nil
}

func (rep report) statusOf(g *group) GroupStatus {
	// Its nodes are counted as if it took over from the node group's other generation, or from itself.
	other := g
	for _, sibling := range rep.fleet {
		if sibling.nodeGroup == g.nodeGroup && sibling != g {
			other = sibling
		}
	}
	h := handover{file: rep.run.fileEntry(pair{nodeGroup: g.nodeGroup})}
	h.noteServed(other, rep.balancers)
	return GroupStatus{
		Name:          g.name,
		NodeGroup:     g.nodeGroup,
		Generation:    g.serial,
		ImageID:       g.tag(tagImage),
		PreviousImage: g.tag(tagPreviousImage),
		MinSize:       aws.ToInt32(g.asg.MinSize),
		Desired:       g.desired(),
		MaxSize:       aws.ToInt32(g.asg.MaxSize),
		Serving:       h.decidingBalancers(other, g, rep.balancers).Tally(g.asg.Instances).Capacity,
	}
}

// summary ends with the next step.
func (rep report) summary(groups []GroupStatus) []string {
	lines := []string{fmt.Sprintf("%s in %s: %s.", rep.run.spec.Name, rep.run.account.cfg.Region, rep.headline())}
	for _, g := range groups {
		line := fmt.Sprintf("%s: %d of %d serving, min %d, max %d, image %s", g.Name, g.Serving, g.Desired, g.MinSize, g.MaxSize, rep.images.label(g.ImageID))
		if g.PreviousImage != "" && g.PreviousImage != g.ImageID && !rep.state.upgrading {
			line += ", previously " + g.PreviousImage
		}
		if rep.fleet.find(g.Name).held() {
			line += ", held at that minimum with its schedules suspended"
		}
		if rep.fleet.find(g.Name).deleting() {
			line += ", being deleted"
		}
		lines = append(lines, line)
	}
	for _, g := range rep.state.undeclared {
		lines = append(lines, fmt.Sprintf("%s is not in the cluster file and is left alone. To remove it, run destroy.yml with -e destroy=%s.%s",
			g.name, rep.run.spec.Name, g.nodeGroup))
	}
	for _, p := range rep.state.pairs {
		if newer := rep.newerImage(p.next); newer != "" {
			lines = append(lines, fmt.Sprintf("%s is not on the image that the cluster file now picks, %s. To use that, roll back and upgrade again.", p.next.name, newer))
		}
	}
	owners := rep.fleet.ownerRecords()
	maps.DeleteFunc(owners, func(record ownerRecord, _ string) bool { return record == rep.run.owner.record })
	if len(owners) > 0 {
		lines = append(lines, fmt.Sprintf("Another run is changing the cluster, or was killed: %s.", describeOwners(owners)))
	}
	return append(lines, "Next: "+rep.nextStep()+".")
}

func (rep report) headline() string {
	switch {
	case len(rep.fleet) == 0:
		return "no groups"
	case rep.state.upgrading:
		return fmt.Sprintf("an upgrade to generation %d is under way", rep.state.generation)
	}
	return "no upgrade is under way"
}

// newerImage names the image that the file picks for a group, if the group has another.
func (rep report) newerImage(g *group) string {
	if g == nil || rep.run.spec.nodeGroup(g.nodeGroup) == nil {
		return ""
	}
	newest := rep.images.newest(rep.run.spec.nodeGroup(g.nodeGroup).Image)
	if newest == g.tag(tagImage) {
		return ""
	}
	return rep.images.label(newest)
}

func (rep report) nextStep() string {
	if rep.state.ambiguous != nil {
		return rep.state.ambiguous.Error()
	}
	if rep.state.upgrading {
		return rep.nextUpgradeStep()
	}
	for _, p := range rep.state.pairs {
		if p.current == nil {
			return "provision.yml, to create " + p.nodeGroup
		}
	}
	caution := ""
	if rep.state.last.action == Rollback { // the newest image may be the one that failed
		caution = ", once you have fixed what made you roll back"
	}
	for _, p := range rep.state.pairs {
		if newer := rep.newerImage(p.current); newer != "" {
			return fmt.Sprintf("upgrade.yml, to move %s to %s%s", p.nodeGroup, newer, caution)
		}
	}
	return "nothing; no other image is waiting"
}

func (rep report) nextUpgradeStep() string {
	if rep.state.last == (lastRun{Rollback, rep.state.generation}) {
		return "rollback.yml, to finish going back"
	}
	wayBack := ", or go back with rollback.yml"
	for _, p := range rep.state.pairs {
		if p.current == nil && p.next != nil && !p.next.added() { // its old group has gone
			wayBack = ""
		}
	}
	pending, err := checkHandovers(rep.run.forwardHandovers(rep.state), rep.fleet, rep.balancers, 0)
	switch {
	case err != nil:
		return fmt.Sprintf("put this right%s: %v", wayBack, err)
	case pending != "":
		return fmt.Sprintf("wait for the new nodes with upgrade.yml%s: %s", wayBack, pending)
	case slices.ContainsFunc(rep.state.pairs, func(p pair) bool {
		return p.current != nil && p.next != nil && p.next.unfinished()
	}):
		return "finish building the new generation with upgrade.yml" + wayBack
	}
	return "drain the old nodes and run retire.yml" + wayBack
}
