package iampolicy

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// identity is a user, group or role. IAM has the same four calls for each, under other names.
type identity interface {
	list(ctx context.Context) ([]string, error)
	get(ctx context.Context, policy string) (string, error)
	put(ctx context.Context, policy string, document iamx.Document) error
	remove(ctx context.Context, policy string) error
}

func newIdentity(client *iam.Client, kind, name string) identity {
	switch kind {
	case "user":
		return user{client: client, name: name}
	case "group":
		return group{client: client, name: name}
	}
	return role{client: client, name: name}
}

type user struct {
	client *iam.Client
	name   string
}

func (u user) list(ctx context.Context) ([]string, error) {
	pages := iam.NewListUserPoliciesPaginator(u.client, &iam.ListUserPoliciesInput{UserName: &u.name, MaxItems: iamx.PageSize()})
	names, err := awsx.All(ctx, pages, func(page *iam.ListUserPoliciesOutput) []string { return page.PolicyNames })
	if err != nil {
		return nil, fmt.Errorf("list the inline policies of user %s: %w", u.name, err)
	}
	return names, nil
}

func (u user) get(ctx context.Context, policy string) (string, error) {
	out, err := u.client.GetUserPolicy(ctx, &iam.GetUserPolicyInput{UserName: &u.name, PolicyName: &policy})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.PolicyDocument), nil
}

func (u user) put(ctx context.Context, policy string, document iamx.Document) error {
	_, err := u.client.PutUserPolicy(ctx, &iam.PutUserPolicyInput{UserName: &u.name, PolicyName: &policy, PolicyDocument: document.Text()})
	return err
}

func (u user) remove(ctx context.Context, policy string) error {
	_, err := u.client.DeleteUserPolicy(ctx, &iam.DeleteUserPolicyInput{UserName: &u.name, PolicyName: &policy})
	return err
}

type group struct {
	client *iam.Client
	name   string
}

func (g group) list(ctx context.Context) ([]string, error) {
	pages := iam.NewListGroupPoliciesPaginator(g.client, &iam.ListGroupPoliciesInput{GroupName: &g.name, MaxItems: iamx.PageSize()})
	names, err := awsx.All(ctx, pages, func(page *iam.ListGroupPoliciesOutput) []string { return page.PolicyNames })
	if err != nil {
		return nil, fmt.Errorf("list the inline policies of group %s: %w", g.name, err)
	}
	return names, nil
}

func (g group) get(ctx context.Context, policy string) (string, error) {
	out, err := g.client.GetGroupPolicy(ctx, &iam.GetGroupPolicyInput{GroupName: &g.name, PolicyName: &policy})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.PolicyDocument), nil
}

func (g group) put(ctx context.Context, policy string, document iamx.Document) error {
	_, err := g.client.PutGroupPolicy(ctx, &iam.PutGroupPolicyInput{GroupName: &g.name, PolicyName: &policy, PolicyDocument: document.Text()})
	return err
}

func (g group) remove(ctx context.Context, policy string) error {
	_, err := g.client.DeleteGroupPolicy(ctx, &iam.DeleteGroupPolicyInput{GroupName: &g.name, PolicyName: &policy})
	return err
}

type role struct {
	client *iam.Client
	name   string
}

func (r role) list(ctx context.Context) ([]string, error) {
	return iamx.Role{Client: r.client, Name: r.name}.InlinePolicies(ctx)
}

func (r role) get(ctx context.Context, policy string) (string, error) {
	out, err := r.client.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &r.name, PolicyName: &policy})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.PolicyDocument), nil
}

func (r role) put(ctx context.Context, policy string, document iamx.Document) error {
	_, err := r.client.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &r.name, PolicyName: &policy, PolicyDocument: document.Text()})
	return err
}

func (r role) remove(ctx context.Context, policy string) error {
	_, err := r.client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &r.name, PolicyName: &policy})
	return err
}
