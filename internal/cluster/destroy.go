package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// checkDestroyName makes the confirmation the scope too, so that leaving it out or mistyping it can never delete more.
func (r *run) checkDestroyName() error {
	// For the cluster demo: demo, demo.web or demo.web.1.
	pattern := `^` + regexp.QuoteMeta(r.spec.Name) + `(\.[a-z0-9_-]+(\.[0-9]+)?)?$`
	if regexp.MustCompile(pattern).MatchString(r.request.Destroy) {
		return nil
	}
	return fmt.Errorf("say what to destroy: -e destroy=%s for the whole cluster, or %[1]s.NODE_GROUP, or %[1]s.NODE_GROUP.SERIAL", r.spec.Name)
}

// destroys reports whether a name is the one to destroy, or lies under it, as demo.web.1 lies under demo.web.
func (r *run) destroys(name string) bool { return strings.HasPrefix(name+".", r.request.Destroy+".") }

func (r *run) planDestroy(ctx context.Context) error {
	spared := func(name string) bool { return !r.destroys(name) }
	r.toDelete = slices.DeleteFunc(r.fleet.names(), spared)
	configs, err := r.account.launchConfigs(ctx)
	if err != nil {
		return err
	}
	configs = slices.DeleteFunc(configs, spared)
	roles, err := r.rolesToDelete(ctx)
	if err != nil {
		return err
	}
	if err := r.checkRulesReadable(ctx); err != nil {
		return err
	}
	if len(r.toDelete)+len(configs)+len(roles) == 0 {
		if err := r.planOrphanedAlarms(ctx, r.destroys); err != nil || r.writes() {
			return err
		}
		return r.checkAlreadyDestroyed(ctx)
	}

	if len(r.toDelete) < len(r.fleet) {
		earlier := sets.Without(strings.Fields(r.fleet.record(tagDestroyed)), []string{r.request.Destroy})
		r.addRecord(tagDestroyed, tagList(append([]string{r.request.Destroy}, earlier...)))
	}
	for _, name := range r.toDelete {
		if err := r.planGroupDeletion(ctx, name, nil); err != nil {
			return err
		}
	}
	for _, g := range r.fleet.live().where(func(g *group) bool { return spared(g.name) }) {
		if predecessor := g.tag(tagReplaces); r.destroys(predecessor) {
			if err := r.planRelease(ctx, g); err != nil {
				return err
			}
		}
	}
	if err := r.planOrphanedAlarms(ctx, r.destroys); err != nil {
		return err
	}
	r.planConfigDeletions(configs)
	if len(roles) == 0 {
		return nil
	}
	uses, err := r.account.profileUses(ctx, r.region, r.toDelete)
	if err != nil {
		return err
	}
	for _, role := range roles {
		if err := r.planRoleDeletion(ctx, role, uses); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) rolesToDelete(ctx context.Context) ([]string, error) {
	roles, err := r.account.rolesUnder(ctx, r.account.rolePath())
	var names []string
	for _, role := range roles {
		name := aws.ToString(role.RoleName)
		if aws.ToString(role.Path) == r.account.rolePath() && r.destroys(name) {
			names = append(names, name)
		}
	}
	return names, err
}

// checkAlreadyDestroyed tells a rerun from a mistake, when nothing has the name to destroy.
func (r *run) checkAlreadyDestroyed(ctx context.Context) error {
	name := r.request.Destroy
	parts := strings.Split(name, ".")
	inFile := len(parts) == 1 || r.spec.nodeGroup(parts[1]) != nil
	if len(r.fleet) == 0 {
		wasHere, err := r.account.wasHere(ctx)
		if err != nil {
			return err
		}
		if !wasHere || !inFile {
			return fmt.Errorf("nothing was destroyed: %s", r.describeAbsence(ctx))
		}
		ansiblemod.Warnf(ctx, "There was nothing left to destroy: %s.", r.describeAbsence(ctx))
		return nil
	}
	isNodeGroup := inFile && len(parts) == 2
	destroyedEarlier := slices.Contains(strings.Fields(r.fleet.record(tagDestroyed)), name)
	if isNodeGroup || destroyedEarlier {
		return nil
	}
	return fmt.Errorf("nothing was destroyed: %s is neither in the cluster file nor in the account. The cluster has %v", name, r.fleet)
}

// historyPages bounds the search of a region's scaling activities, which come the newest first.
const historyPages = 20

// wasHere reports whether the region has traces of the cluster. EC2 lists a terminated
// node for about an hour, and Auto Scaling a deleted group's activities for six weeks.
func (a *account) wasHere(ctx context.Context) (bool, error) {
	nodes, err := ec2x.Instances(ctx, a.ec2, ec2x.Search{Filters: []ec2types.Filter{ec2x.Filter("tag:"+tagCluster, a.spec.Name)}})
	if err != nil || len(nodes) > 0 {
		return len(nodes) > 0, err
	}
	pages := autoscaling.NewDescribeScalingActivitiesPaginator(a.scaling, &autoscaling.DescribeScalingActivitiesInput{IncludeDeletedGroups: new(true)})
	for n := 0; n < historyPages && pages.HasMorePages(); n++ {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return false, fmt.Errorf("list scaling activities: %w", err)
		}
		for _, activity := range page.Activities {
			if _, _, ours := parseName(a.spec.Name, aws.ToString(activity.AutoScalingGroupName)); ours {
				return true, nil
			}
		}
	}
	return false, nil
}

// planRoleDeletion keeps a role that something else uses.
func (r *run) planRoleDeletion(ctx context.Context, role string, uses []profileUse) error {
	users, err := r.roleUsers(ctx, role, uses)
	if err != nil {
		return err
	}
	if len(users) > 0 {
		ansiblemod.Warnf(ctx, "The IAM role %s stays, because it is used by %s. Run destroy.yml again once nothing uses it.", role, asgx.Listed(users))
		return nil
	}
	args := Args{"name": role, "state": "absent", "delete_instance_profile": true}
	changes, err := r.dryRun(ctx, "role "+role, "iam_role", args)
	if changes {
		r.addModule("iam_role", args, "delete role %s", role)
	}
	return err
}

// roleUsers names what will still use a role after the run: node groups of the file, groups and instances.
func (r *run) roleUsers(ctx context.Context, role string, uses []profileUse) ([]string, error) {
	profiles, err := r.account.role(role).Profiles(ctx)
	if err != nil || len(profiles) == 0 {
		return nil, err
	}
	var references, users []string
	for _, profile := range profiles {
		references = append(references, aws.ToString(profile.Arn), aws.ToString(profile.InstanceProfileName))
	}
	for _, n := range r.spec.NodeGroups {
		if slices.Contains(references, n.InstanceProfile) && !r.destroys(r.spec.Name+"."+n.Name) {
			users = append(users, "the node group "+n.Name)
		}
	}
	for _, use := range uses {
		if slices.Contains(references, use.profile) {
			users = append(users, use.user)
		}
	}
	return sets.Sorted(users), nil
}
