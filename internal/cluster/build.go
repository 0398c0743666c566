package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// planBuild plans provision or upgrade. Every look-up, and a dry run of every change, comes before the first change.
func (r *run) planBuild(ctx context.Context) error {
	if r.action == Provision && r.state.upgrading {
		return fmt.Errorf("an upgrade is under way (%v). Resume it with upgrade.yml, and end it with retire.yml or rollback.yml", r.fleet)
	}
	targets, err := r.resolveTargets(ctx)
	if err != nil {
		return err
	}
	if err := r.planInventory(); err != nil {
		return err
	}
	begunWithoutRecord := r.state.upgrading && r.state.last.action == "" // by 0.1.0
	if r.action == Upgrade && !begunWithoutRecord {
		r.addRecord(tagLastRun, lastRun{action: Upgrade, generation: targets[0].serial}.String())
	}
	for _, t := range targets {
		if r.action == Provision { // a group is still held if its predecessor was deleted by other means than retire
			if err := r.planRelease(ctx, r.fleet.find(t.name)); err != nil {
				return err
			}
		}
		if err := r.planRole(ctx, t); err != nil {
			return err
		}
		if err := r.planConfig(ctx, t); err != nil {
			return err
		}
		if err := r.planGroup(ctx, t); err != nil {
			return err
		}
	}
	if r.action == Upgrade {
		return r.planGrowth(ctx, targets)
	}
	for _, t := range targets {
		if err := r.planRules(ctx, t); err != nil {
			return err
		}
	}
	for _, t := range targets {
		args := Args{"name": t.name, "wait_for_balancers": "min_size", "wait_timeout": r.spec.WaitTimeout}
		r.addWait(func(ctx context.Context, _ fleet) error {
			return r.modules.apply(ctx, "ec2_asg", args)
		}, "wait for the nodes of %s", t.name)
	}
	return nil
}

// resolveTargets finds the image, the subnets and the inheritance of each group, and sets r.built.
func (r *run) resolveTargets(ctx context.Context) ([]*target, error) {
	images, err := r.account.images(ctx)
	if err != nil {
		return nil, err
	}
	securityGroups, err := r.account.securityGroups(ctx, r.network)
	if err != nil {
		return nil, err
	}
	var targets []*target
	for _, p := range r.selected() {
		if r.spec.nodeGroup(p.nodeGroup) == nil {
			continue
		}
		t := r.newTarget(p)
		live := r.fleet.find(t.name)
		switch {
		case live == nil:
			t.imageID = images.pick(r.spec, r.fleet, t.file.Image, t.serial)
			t.rootDevice = images.rootDevices[t.imageID]
		case live.deleting():
			return nil, fmt.Errorf("%s is being deleted. Run again when it has gone", t.name)
		default:
			t.imageID = live.tag(tagImage)
		}
		if t.imageID == "" {
			return nil, t.file.Image.notFound()
		}
		if err := r.resolveNetwork(t, securityGroups); err != nil {
			return nil, err
		}
		if err := r.inheritLaunch(ctx, t); err != nil {
			return nil, err
		}
		if err := r.resolveRules(ctx, t); err != nil {
			return nil, err
		}
		targets = append(targets, t)
		r.built = append(r.built, t.name)
	}
	return targets, nil
}

// resolveRules reads the rules of a group and its predecessor, and what follows from them for its sizes and hooks.
func (r *run) resolveRules(ctx context.Context, t *target) (err error) {
	old := cmp.Or(r.fleet.find(t.predecessor), r.fleet.live().find(t.former))
	if t.file, err = r.scheduledSizes(ctx, *t.file, cmp.Or(old, r.fleet.find(t.name))); err != nil {
		return err
	}
	if t.rules, err = r.readSuccession(ctx, t.file.Name, t.name, old); err != nil {
		return err
	}
	t.record = sets.Sorted(t.rules.record, recordOf(t.rules.file.ids()))
	if t.hooksComeWithGroup(r.fleet) {
		return r.resolveHooks(ctx, t)
	}
	return nil
}

func (r *run) newTarget(p pair) *target {
	t := &target{
		cluster:     r.spec.Name,
		serial:      r.state.serialFor(r.action, p),
		file:        r.spec.nodeGroup(p.nodeGroup),
		allowShrink: r.request.AllowShrink,
		upgrade:     r.action == Upgrade,
	}
	t.name = groupName(r.spec.Name, p.nodeGroup, t.serial)
	switch {
	case r.action == Provision: // it replaces nothing
	case p.current != nil:
		t.predecessor = p.current.name
		t.load = p.current.desired()
		t.originTags = Args{tagReplaces: p.current.name, tagPreviousImage: p.current.tag(tagImage)}
	default:
		working := r.state.undeclared.live().where(func(g *group) bool { return g.desired() > 0 })
		t.originTags = Args{tagAdded: tagList(working.names())}
		for _, g := range working {
			sharesBalancer := len(sets.Without(g.balancers(), t.file.balancers())) < len(g.balancers())
			if sharesBalancer {
				t.originTags[tagReplaces] = g.name
				t.former = g.name
			}
		}
		if p.next != nil {
			t.former = p.next.tag(tagReplaces)
		}
	}
	return t
}

func (r *run) resolveNetwork(t *target, securityGroups []string) error {
	var missing []string
	for _, subnet := range t.file.Subnets {
		ids := r.network.subnetIDs(subnet)
		if len(ids) == 0 {
			missing = append(missing, "subnet "+subnet)
		}
		t.subnetIDs = sets.Sorted(t.subnetIDs, ids)
	}
	for _, name := range sets.Without(t.file.SecurityGroups, securityGroups) {
		missing = append(missing, "security group "+name)
	}
	if len(missing) > 0 {
		return fmt.Errorf("the VPC %s has no %s", r.spec.VPC, strings.Join(missing, " and no "))
	}
	return nil
}

// planConfig plans the launch configuration. That of an existing group never
// changes: ec2_lc warns that the file has moved on, and an upgrade applies it.
func (r *run) planConfig(ctx context.Context, t *target) error {
	userData, rendered := r.request.UserData[t.name]
	if aws.ToString(t.file.Template) != "" && !rendered {
		return fmt.Errorf("there is no user data for %s, as when the cluster changes while a run starts. Run it again", t.name)
	}
	args := t.configArgs(r.network.vpcID, r.account.roleName(t.file.Name), userData)
	label := "launch configuration " + t.name

	live := r.fleet.find(t.name)
	if live == nil {
		found, err := launchconfig.Find(ctx, r.account.cfg, t.name)
		if err != nil {
			return err
		}
		// A failed run may have left one, with the very settings that made it fail.
		if found.Configuration != nil || found.Template != nil {
			if _, err := r.modules.dryRun(ctx, "ec2_lc", args); err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			r.planConfigDeletions([]string{t.name})
			r.addModule("ec2_lc", args, "create %s", label)
			return nil
		}
	}
	changes, err := r.dryRun(ctx, label, "ec2_lc", args)
	if changes && (live == nil || t.launchesOwnConfig(live)) {
		r.addModule("ec2_lc", args, "create %s", label)
		t.newConfig = true
	}
	return err
}

// startsAsCanary reports whether the group is, or will be, a single node that has yet to prove itself.
func (r *run) startsAsCanary(t *target) bool {
	live := r.fleet.find(t.name)
	return r.action == Upgrade && t.file.Canary && (live == nil || live.desired() <= 1)
}

func (r *run) planGroup(ctx context.Context, t *target) error {
	// The dry run is of the final sizes, which is what the diff should show.
	args, err := t.groupArgs(r.fleet, false)
	if err != nil {
		return err
	}
	changes, err := r.dryRun(ctx, "group "+t.name, "ec2_asg", args)
	if err != nil {
		return err
	}
	released := !t.upgrade && r.fleet.find(t.name).held() // which changes its minimum
	if !changes && !t.newConfig && !t.inherits(r.fleet) && !released {
		return nil
	}
	verb := "update"
	if r.fleet.find(t.name) == nil {
		verb = "create"
	}
	t.canary = r.startsAsCanary(t)
	r.addStep(func(ctx context.Context, f fleet) error {
		return r.applyGroup(ctx, t, f, t.canary)
	}, "%s group %s", verb, t.name)
	return nil
}

// applyGroup works out the sizes again, since the groups may have grown since the plan was made.
func (r *run) applyGroup(ctx context.Context, t *target, f fleet, canary bool) error {
	args, err := t.groupArgs(f, canary)
	if err != nil {
		return err
	}
	args["wait_timeout"] = r.spec.WaitTimeout
	inherits := t.inherits(f)
	if inherits {
		tags, _ := args["tags"].([]Args)
		args["tags"] = append(tags, Args{tagUnfinished: "true", "propagate_at_launch": false})
	}
	r.begun = append(r.begun, t.name)
	if err := r.modules.apply(ctx, "ec2_asg", args); err != nil {
		if live := f.find(t.name); live != nil && len(t.dropped(live)) > 0 { // ec2_asg's advice is for its own tasks
			return fmt.Errorf("%w. The cluster file has no wait_for_instances: to go without that wait, detach %s from the group yourself",
				err, strings.Join(t.dropped(live), ", "))
		}
		return err
	}
	size, _ := args["desired_capacity"].(int32)
	live, err := r.awaitShown(ctx, t.name, size)
	if err != nil || !inherits {
		return err
	}
	if err := r.account.copyRemaining(ctx, f.find(t.predecessor), live); err != nil {
		return err
	}
	if canary { // it gets its warm pool when it grows
		return nil
	}
	return r.account.deleteTag(ctx, t.name, tagUnfinished)
}

// awaitShown keeps a lagging read from making the next step take a group for missing, or for scaled down.
func (r *run) awaitShown(ctx context.Context, name string, size int32) (g *group, err error) {
	err = awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		f, err := r.readFleet(ctx)
		g = f.find(name)
		if g == nil || g.desired() < size {
			return fmt.Sprintf("AWS does not show %s with a desired capacity of %d", name, size), err
		}
		return "", err
	})
	return g, err
}
