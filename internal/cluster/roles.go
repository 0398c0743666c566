package cluster

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	rootPath         = "/ansiblego/"
	inlinePolicyName = "node"
)

// IAM is global, so a cluster of the same name in another region needs roles of its own.
func (a *account) roleName(nodeGroup string) string {
	return a.spec.Name + "." + nodeGroup + "." + a.cfg.Region
}

func (a *account) rolePath() string { return rootPath + a.cfg.Region + "/" + a.spec.Name + "/" }

func (a *account) role(name string) iamx.Role { return iamx.Role{Client: a.iam, Name: name} }

// findRole returns nil when a node group has no role.
func (a *account) findRole(ctx context.Context, nodeGroup string) (*types.Role, error) {
	role, err := a.role(a.roleName(nodeGroup)).Get(ctx)
	if err != nil {
		return nil, awsx.Ignore(err, iamx.NotFound)
	}
	if aws.ToString(role.Path) != a.rolePath() {
		return nil, fmt.Errorf("the IAM role %s is not under %s, so these playbooks did not create it", a.roleName(nodeGroup), a.rolePath())
	}
	return role, nil
}

func (a *account) rolesUnder(ctx context.Context, path string) ([]types.Role, error) {
	pages := iam.NewListRolesPaginator(a.iam, &iam.ListRolesInput{PathPrefix: &path, MaxItems: iamx.PageSize()})
	roles, err := awsx.All(ctx, pages, func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
	if err != nil {
		return nil, fmt.Errorf("list the IAM roles under %s: %w", path, err)
	}
	return roles, nil
}

// otherRegions returns those for which a cluster of this name has roles.
func (a *account) otherRegions(ctx context.Context) ([]string, error) {
	roles, err := a.rolesUnder(ctx, rootPath)
	var regions []string
	for _, role := range roles {
		region, cluster, _ := strings.Cut(strings.TrimPrefix(aws.ToString(role.Path), rootPath), "/")
		if cluster == a.spec.Name+"/" && region != a.cfg.Region {
			regions = append(regions, region)
		}
	}
	return sets.Sorted(regions), err
}

// roleArgs returns the options of iam_role. An existing role keeps its trust policy.
func (a *account) roleArgs(nodeGroup string, live *types.Role, managed []string) (Args, error) {
	service := "ec2.amazonaws.com"
	if strings.HasPrefix(a.cfg.Region, "cn-") {
		service += ".cn"
	}
	trust := fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": %q}}]}`, service)
	if live != nil {
		document, err := iamx.Trust(live)
		if err != nil {
			return nil, err
		}
		trust = string(document.JSON)
	}
	args := Args{"name": a.roleName(nodeGroup), "path": a.rolePath(), "assume_role_policy_document": trust}
	if managed != nil {
		args["managed_policies"] = managed
	}
	return args, nil
}

// policyArgs returns the options of iam_policy. An empty document removes the policy.
func policyArgs(role, document string) Args {
	args := Args{"iam_type": "role", "iam_name": role, "policy_name": inlinePolicyName, "state": "absent"}
	if document != "" {
		args["state"] = "present"
		args["policy_json"] = document
	}
	return args
}

// planRole plans a node group's role and policies. Both generations share them.
func (r *run) planRole(ctx context.Context, t *target) error {
	if t.file.InstanceProfile != "" {
		return nil
	}
	name := r.account.roleName(t.file.Name)
	live, err := r.account.findRole(ctx, t.file.Name)
	if err != nil {
		return err
	}
	roleArgs, err := r.account.roleArgs(t.file.Name, live, t.file.ManagedPolicies)
	if err != nil {
		return err
	}
	roleChanges, err := r.dryRun(ctx, "role "+name, "iam_role", roleArgs)
	if err != nil {
		return err
	}

	document := ""
	if len(t.file.Policy) > 0 {
		document = string(ansiblemod.Marshal(t.file.Policy))
		if _, err := iamx.Parse(document); err != nil {
			return fmt.Errorf("the policy of the node group %s is no policy document: %w", t.file.Name, err)
		}
	}
	policyChanges := document != ""
	label := "inline policy of " + name
	switch {
	case live == nil && policyChanges: // iam_policy needs the role, even in check mode
		r.after[label] = t.file.Policy
	case live != nil && t.file.Policy != nil:
		policyChanges, err = r.dryRun(ctx, label, "iam_policy", policyArgs(name, document))
		if err != nil {
			return err
		}
	}

	switch {
	case live != nil && r.action == Upgrade:
		err = r.planSavingPolicies(ctx, live, t.serial, roleChanges && t.file.ManagedPolicies != nil, policyChanges)
	case live != nil:
		r.planForgettingPolicies(live)
	}
	if roleChanges {
		r.addModule("iam_role", roleArgs, "set up role %s", name)
	}
	if policyChanges {
		r.addModule("iam_policy", policyArgs(name, document), "set the inline policy of %s", name)
	}
	return err
}
