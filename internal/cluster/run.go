package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Action is what a run does. Each but Preview is the playbook of that name.
type Action string

// The actions.
const (
	Provision Action = "provision"
	Upgrade   Action = "upgrade"
	Retire    Action = "retire"
	Rollback  Action = "rollback"
	Destroy   Action = "destroy"
	Status    Action = "status"
	Inventory Action = "inventory"
	Preview   Action = "preview"
)

func (a Action) writes() bool { return a != Status && a != Inventory && a != Preview }

// Request is what a task asks for.
type Request struct {
	Action      string            `arg:"action,required" choices_from:"actions" doc:"What to do, as the playbook of that name does. preview only names the groups that provision and upgrade would keep."`
	Spec        Spec              `arg:"cluster,required" doc:"The cluster's settings."`
	Only        []string          `arg:"only_node_groups" doc:"The node groups to act on. When omitted, all of them."`
	AllowShrink bool              `arg:"allow_shrink" default:"false" doc:"Whether the cluster may end with fewer nodes than it has now."`
	Destroy     string            `arg:"destroy" doc:"What destroy deletes: CLUSTER, CLUSTER.NODE_GROUP or CLUSTER.NODE_GROUP.SERIAL."`
	UserData    map[string]string `arg:"user_data,hidden" doc:"User data, by the name of the group. It never appears in the output."`
	Wait        bool              `arg:"wait" default:"true" doc:"Whether retire, rollback and inventory wait for the generation that stays to be healthy. If not, they fail at once, which suits check mode."`
	Memory      *Memory           `arg:"memory" doc:"The memory that the previous task of the same Ansible run returned."`
}

// Choices holds the long lists of choices.
func (Request) Choices() map[string][]string {
	return map[string][]string{
		"actions": {"provision", "upgrade", "retire", "rollback", "destroy", "status", "inventory", "preview"},
	}
}

// Result is what a task returns.
type Result struct {
	Summary   []string               `json:"summary" doc:"The cluster's state and the next step, as lines of text."`
	Groups    []GroupStatus          `json:"scaling_groups" doc:"The cluster's groups, the oldest generation first."`
	Upgrading bool                   `json:"upgrading" doc:"Whether an upgrade is under way."`
	Inventory []InventoryGroup       `json:"inventory" doc:"The inventory groups to fill, as the groups option of ec2_inventory_groups."`
	Built     []string               `json:"built" doc:"The groups that provision or upgrade keeps."`
	Deleted   []string               `json:"deleted" doc:"The groups that were deleted, as REGION/NAME. Empty in check mode."`
	Preview   map[Action][]NextGroup `json:"preview,omitempty" returned:"by preview" doc:"For provision and for upgrade, the groups that it would keep, each with name, node_group and generation."`
	Memory    Memory                 `json:"memory" doc:"What the next task of the same Ansible run needs to know."`
}

// NextGroup is a group that a run would create or update.
type NextGroup struct {
	Name       string `json:"name" doc:"Name of the group."`
	NodeGroup  string `json:"node_group" doc:"Its node group."`
	Generation int    `json:"generation" doc:"Its serial."`
}

// step is one part of a run. It is given the groups as they are just before it.
type step struct {
	name     string
	readOnly bool
	do       func(context.Context, fleet) error
}

// run is one task.
type run struct {
	request Request
	action  Action
	spec    *Spec
	account *account
	modules Modules
	owner   *owner

	// What was there when the run was planned.
	region  []types.AutoScalingGroup
	network network
	fleet   fleet
	state   state
	// declared holds the file's rules, by node group.
	declared map[string]declarations
	// These are read on first use: see rulesOf and regionAlarms.
	ruleSets map[string]*ruleSet
	alarms   *alarmList
	// blindToRules says that the caller may not read rules, and that the run goes on without.
	blindToRules bool

	steps  []step
	before map[string]any
	after  map[string]any
	// built are the groups that the steps create or update, and toDelete those that they delete, in order.
	built    []string
	toDelete []string
	// holding are the groups that the steps hold, and departed those whose alarms they move.
	holding  []string
	departed []string
	// begun are those of built that the run has begun to write.
	begun     []string
	inventory []InventoryGroup
	// mayGrow says that a wait may write, and so needs the owner record.
	mayGrow bool
}

// Plan reads the cluster, and returns the steps for a request, or the reason to refuse it.
func Plan(ctx context.Context, cfg aws.Config, modules Modules, request Request) (*ansiblemod.Plan[Result], error) {
	r := &run{
		request: request,
		action:  Action(request.Action),
		spec:    &request.Spec,
		modules: modules,
		before:  Args{},
		after:   Args{},

		declared: map[string]declarations{},
		ruleSets: map[string]*ruleSet{},
	}
	r.account = newAccount(cfg, r.spec)
	r.owner = newOwner(ctx, r.account, r.action)
	if err := r.checkRequest(); err != nil {
		return nil, err
	}
	if err := r.readCluster(ctx); err != nil {
		return nil, err
	}
	if r.action.writes() && len(r.fleet.ownerRecords()) > 0 {
		if err := r.owner.watchOthers(ctx); err != nil {
			return nil, err
		}
		if err := r.readCluster(ctx); err != nil {
			return nil, err
		}
	}
	if r.action == Preview {
		return &ansiblemod.Plan[Result]{Result: r.preview()}, nil
	}
	if len(r.owner.dead) > 0 { // the claim removes the record, but a run with nothing else to do would make no claim
		r.addStep(func(context.Context, fleet) error { return nil }, "take over from a dead run")
	}
	if err := r.planAction(ctx); err != nil {
		if !r.followsCheckMode() {
			r.attachSummary(ctx)
			return nil, err
		}
		ansiblemod.Warnf(ctx, "Check mode cannot predict %s.yml, which follows changes that were not made. As the cluster is now, it would fail: %v.", r.action, err)
		r.steps = nil
		r.built = nil
		r.toDelete = nil
		r.inventory = nil
	}
	return r.buildPlan(ctx)
}

func (r *run) checkRequest() error {
	for _, n := range r.spec.NodeGroups {
		if _, _, ok := parseName(r.spec.Name, groupName(r.spec.Name, n.Name, 1)); !ok {
			return fmt.Errorf("%q and %q cannot name a cluster and its node group: use lower-case letters, digits, - and _", r.spec.Name, n.Name)
		}
		if len(n.InstanceTypes) == 0 || n.Image.ID == "" && n.Image.Name == "" {
			return fmt.Errorf("the node group %s needs an instance type, and an image's id or name", n.Name)
		}
		declared, err := readDeclarations(&n)
		if err != nil {
			return fmt.Errorf("the node group %s: %w", n.Name, err)
		}
		r.declared[n.Name] = declared
	}
	only := r.request.Only
	unknown := sets.Without(only, r.spec.nodeGroupNames())
	switch {
	case only != nil && r.action == Destroy:
		return errors.New("destroy.yml does not take only_node_groups: -e destroy=NAME says what goes")
	case only != nil && len(only) == 0:
		return errors.New("only_node_groups is empty. Leave it out to act on every node group")
	case len(unknown) > 0:
		return fmt.Errorf("only_node_groups names %q, but the cluster file has %s", unknown[0], strings.Join(r.spec.nodeGroupNames(), ", "))
	case r.action == Destroy:
		return r.checkDestroyName()
	}
	return nil
}

// readCluster reads the cluster, and refuses one that is not the file's.
func (r *run) readCluster(ctx context.Context) error {
	// All groups are listed, since one that has lost its tags must stop the run too.
	listGroups := func(ctx context.Context) ([]types.AutoScalingGroup, error) { return r.account.groups(ctx) }
	var networkErr error
	err := awsx.Together(ctx,
		awsx.Into(&r.region, listGroups),
		awsx.KeepError(&networkErr, awsx.Into(&r.network, r.account.network)),
	)
	if err != nil {
		return err
	}
	r.fleet = newFleet(r.spec.Name, r.region)
	r.state = stateOf(r.spec, r.fleet)
	for _, g := range r.fleet {
		if err := g.checkTags(r.spec.Name); err != nil {
			return err
		}
	}
	if networkErr != nil {
		return networkErr
	}
	return r.account.checkVPC(ctx, r.network, r.fleet)
}

func (r *run) planAction(ctx context.Context) error {
	switch {
	case r.action == Destroy:
		return r.planDestroy(ctx)
	case len(r.fleet) == 0 && r.action != Provision:
		return fmt.Errorf("%s. Check the name and the region, or run provision.yml first", r.describeAbsence(ctx))
	case r.action == Status:
		return r.planInventory()
	case r.state.ambiguous != nil:
		return r.state.ambiguous
	case r.action == Inventory:
		return r.planListing(ctx)
	case r.action == Retire || r.action == Rollback:
		return r.planEnding(ctx)
	}
	return r.planBuild(ctx)
}

// describeAbsence says what there is in place of the cluster.
func (r *run) describeAbsence(ctx context.Context) string {
	text := fmt.Sprintf("%s has no cluster named %s", r.account.cfg.Region, r.spec.Name)
	var others []string
	for _, g := range r.region {
		if name, _ := asgx.LookUpTag(&g, tagCluster); name != "" {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		text += ". It has " + asgx.Listed(sets.Sorted(others))
	}
	if regions, _ := r.account.otherRegions(ctx); len(regions) > 0 { // only a hint, so a failure is no matter
		text += fmt.Sprintf(". %s has IAM roles for %s", r.spec.Name, strings.Join(regions, ", "))
	}
	return text
}

// selected returns the node groups that the run acts on.
func (r *run) selected() []pair {
	return slices.DeleteFunc(slices.Clone(r.state.pairs), func(p pair) bool { return !r.selects(p.nodeGroup) })
}

func (r *run) selects(nodeGroup string) bool {
	return r.request.Only == nil || slices.Contains(r.request.Only, nodeGroup)
}

func (r *run) addStep(do func(context.Context, fleet) error, format string, args ...any) {
	r.steps = append(r.steps, step{name: fmt.Sprintf(format, args...), do: do})
}

func (r *run) addWait(do func(context.Context, fleet) error, format string, args ...any) {
	r.steps = append(r.steps, step{name: fmt.Sprintf(format, args...), do: do, readOnly: true})
}

// addModule adds a step that runs a module.
func (r *run) addModule(module string, args Args, format string, values ...any) {
	r.addStep(func(ctx context.Context, _ fleet) error { return r.modules.apply(ctx, module, args) }, format, values...)
}

// dryRun runs a module in check mode, adds its diff to the run's, and reports whether it would change anything.
func (r *run) dryRun(ctx context.Context, label, module string, args Args) (changes bool, err error) {
	result, err := r.modules.dryRun(ctx, module, args)
	if err != nil {
		return false, fmt.Errorf("%s: %w", label, err)
	}
	// A new group's dry run always warns that its launch configuration does not exist yet.
	newGroup := module == "ec2_asg" && result.Get("diff.before").Raw == "{}"
	if !newGroup {
		passOnWarnings(ctx, result)
	}
	r.addDiff(label, result.Get("diff"))
	return result.Get("changed").Bool(), nil
}

func (r *run) addDiff(label string, diff gjson.Result) {
	if diff.Exists() {
		r.before[label] = json.RawMessage(diff.Get("before").Raw)
		r.after[label] = json.RawMessage(diff.Get("after").Raw)
	}
}

// addRecord adds a step that writes a tag to each group there is, unless an earlier run has.
func (r *run) addRecord(key, value string) {
	outdated := r.fleet.live().where(func(g *group) bool {
		builtSince := r.action == Upgrade && g.tag(key) == ""
		return g.tag(key) != value && !builtSince
	})
	if r.fleet.record(key) == value && len(outdated) == 0 {
		return
	}
	r.addStep(func(ctx context.Context, f fleet) error {
		for _, g := range f.live() {
			if err := r.account.setTag(ctx, g.name, key, value); err != nil {
				return err
			}
		}
		return nil
	}, "record %q in the tag %s", value, key)
}

func (r *run) writes() bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return !s.readOnly })
}

// buildPlan wraps the steps so that, if any writes, all run while this run owns the cluster.
func (r *run) buildPlan(ctx context.Context) (*ansiblemod.Plan[Result], error) {
	result, err := r.result(ctx, r.fleet, false)
	if err != nil {
		return nil, err
	}
	plan := &ansiblemod.Plan[Result]{Before: r.before, After: r.after, Result: result}
	plan.Reread = func(ctx context.Context) (*Result, error) {
		f, err := r.account.fleet(ctx)
		if err != nil {
			return nil, err
		}
		return r.result(ctx, f, true)
	}
	for n, s := range r.steps {
		first := n == 0
		last := n == len(r.steps)-1
		do := func(ctx context.Context) error {
			err := r.owner.guard(ctx, func(ctx context.Context) error { return r.execute(ctx, s, first) })
			if err != nil || ctx.Err() != nil || last {
				r.owner.release(ctx)
			}
			if err != nil {
				r.attachSummary(ctx)
			}
			return err
		}
		plan.Steps = append(plan.Steps, ansiblemod.Step{Name: s.name, ReadOnly: s.readOnly, Do: do})
	}
	return plan, nil
}

// execute runs a step. The claim comes first or, in a new cluster, as soon as there is a group to hold it.
func (r *run) execute(ctx context.Context, s step, first bool) error {
	f, err := r.readFleetWithRetries(ctx)
	if err != nil {
		return err
	}
	holder := pickHolder(f, r.toDelete)
	if (r.writes() || r.mayGrow) && !r.owner.claimed() && holder != "" {
		if err := r.owner.claim(ctx, holder); err != nil {
			return err
		}
		if f, err = r.readFleetWithRetries(ctx); err != nil {
			return err
		}
	}
	// Another run may have come and gone since the plan was made.
	appeared := sets.Without(f.names(), slices.Concat(r.fleet.names(), r.begun))
	same := slices.Equal(f.live().names(), r.fleet.live().names()) && f.record(tagLastRun) == r.fleet.record(tagLastRun)
	if len(appeared) > 0 || first && !same {
		return fmt.Errorf("something else has changed the cluster since this run began, and it now has %v. Look at status.yml before you run it again", f)
	}
	return s.do(ctx, f)
}

// readFleet reads the groups, and fails if another run owns the cluster.
func (r *run) readFleet(ctx context.Context) (fleet, error) {
	f, err := r.account.fleet(ctx)
	if err != nil || !r.action.writes() {
		return f, err
	}
	return f, r.owner.check(f)
}

func (r *run) readFleetWithRetries(ctx context.Context) (f fleet, err error) {
	err = awsx.Until(ctx, r.spec.timeout(), func(ctx context.Context) (_ string, err error) {
		f, err = r.readFleet(ctx)
		return "", err
	})
	return f, err
}

func (r *run) preview() *Result {
	result := &Result{Preview: map[Action][]NextGroup{}}
	for _, action := range []Action{Provision, Upgrade} {
		for _, p := range r.selected() {
			serial := r.state.serialFor(action, p)
			next := NextGroup{Name: groupName(r.spec.Name, p.nodeGroup, serial), NodeGroup: p.nodeGroup, Generation: serial}
			result.Preview[action] = append(result.Preview[action], next)
		}
	}
	return result
}
