package iamfake

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// The most characters that all of an identity's inline policies may have together.
const (
	userInlineSize  = 2048
	groupInlineSize = 5120
	roleInlineSize  = 10240
)

// Inline is an identity's inline policies, by their names in lower case.
type Inline map[string]InlinePolicy

// InlinePolicy is a stored inline policy. Its document is plain JSON.
type InlinePolicy struct{ Name, Document string }

// AddUser adds a user with no policies.
func (s *Service) AddUser(name string) { s.State.Users[key(&name)] = Inline{} }

// AddGroup adds a group with no policies.
func (s *Service) AddGroup(name string) { s.State.Groups[key(&name)] = Inline{} }

// put "adds or updates" a policy (PutRolePolicy).
func (i Inline) put(name, document *string, largest int) error {
	if err := cmp.Or(checkName(name, 128), checkDocument(document)); err != nil {
		return err
	}
	size := documentSize(*document)
	for other, policy := range i {
		if other != key(name) {
			size += documentSize(policy.Document)
		}
	}
	if size > largest {
		return awstest.Refusal("LimitExceeded", "Maximum policy size of %d bytes exceeded", largest)
	}
	i[key(name)] = InlinePolicy{Name: cmp.Or(i[key(name)].Name, *name), Document: *document}
	return nil
}

func (i Inline) remove(name *string) error {
	_, err := find(i, "policy", name)
	delete(i, key(name))
	return err
}

// Names returns the policies' names as they were given, sorted.
func (i Inline) Names() []string {
	var names []string
	for _, policy := range inOrder(i) {
		names = append(names, policy.Name)
	}
	return names
}

func (s *Service) PutRolePolicy(in *iam.PutRolePolicyInput) (*iam.PutRolePolicyOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	return &iam.PutRolePolicyOutput{}, role.Inline.put(in.PolicyName, in.PolicyDocument, roleInlineSize)
}

func (s *Service) DeleteRolePolicy(in *iam.DeleteRolePolicyInput) (*iam.DeleteRolePolicyOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	return &iam.DeleteRolePolicyOutput{}, role.Inline.remove(in.PolicyName)
}

func (s *Service) GetRolePolicy(in *iam.GetRolePolicyInput) (*iam.GetRolePolicyOutput, error) {
	role, err := s.visible().role(in.RoleName)
	if err != nil {
		return nil, err
	}
	policy, err := find(role.Inline, "policy", in.PolicyName)
	if err != nil {
		return nil, err
	}
	return &iam.GetRolePolicyOutput{RoleName: in.RoleName, PolicyName: &policy.Name, PolicyDocument: encoded(policy.Document)}, nil
}

func (s *Service) ListRolePolicies(in *iam.ListRolePoliciesInput) (*iam.ListRolePoliciesOutput, error) {
	role, err := s.visible().role(in.RoleName)
	if err != nil {
		return nil, err
	}
	page, marker, err := cutPage(s, role.Inline.Names(), in.Marker, in.MaxItems)
	return &iam.ListRolePoliciesOutput{PolicyNames: page, Marker: marker, IsTruncated: marker != nil}, err
}

func (s *Service) PutUserPolicy(in *iam.PutUserPolicyInput) (*iam.PutUserPolicyOutput, error) {
	policies, err := find(s.State.Users, "user", in.UserName)
	if err != nil {
		return nil, err
	}
	return &iam.PutUserPolicyOutput{}, policies.put(in.PolicyName, in.PolicyDocument, userInlineSize)
}

func (s *Service) DeleteUserPolicy(in *iam.DeleteUserPolicyInput) (*iam.DeleteUserPolicyOutput, error) {
	policies, err := find(s.State.Users, "user", in.UserName)
	if err != nil {
		return nil, err
	}
	return &iam.DeleteUserPolicyOutput{}, policies.remove(in.PolicyName)
}

func (s *Service) GetUserPolicy(in *iam.GetUserPolicyInput) (*iam.GetUserPolicyOutput, error) {
	policies, err := find(s.visible().Users, "user", in.UserName)
	if err != nil {
		return nil, err
	}
	policy, err := find(policies, "policy", in.PolicyName)
	if err != nil {
		return nil, err
	}
	return &iam.GetUserPolicyOutput{UserName: in.UserName, PolicyName: &policy.Name, PolicyDocument: encoded(policy.Document)}, nil
}

func (s *Service) ListUserPolicies(in *iam.ListUserPoliciesInput) (*iam.ListUserPoliciesOutput, error) {
	policies, err := find(s.visible().Users, "user", in.UserName)
	if err != nil {
		return nil, err
	}
	page, marker, err := cutPage(s, policies.Names(), in.Marker, in.MaxItems)
	return &iam.ListUserPoliciesOutput{PolicyNames: page, Marker: marker, IsTruncated: marker != nil}, err
}

func (s *Service) PutGroupPolicy(in *iam.PutGroupPolicyInput) (*iam.PutGroupPolicyOutput, error) {
	policies, err := find(s.State.Groups, "group", in.GroupName)
	if err != nil {
		return nil, err
	}
	return &iam.PutGroupPolicyOutput{}, policies.put(in.PolicyName, in.PolicyDocument, groupInlineSize)
}

func (s *Service) DeleteGroupPolicy(in *iam.DeleteGroupPolicyInput) (*iam.DeleteGroupPolicyOutput, error) {
	policies, err := find(s.State.Groups, "group", in.GroupName)
	if err != nil {
		return nil, err
	}
	return &iam.DeleteGroupPolicyOutput{}, policies.remove(in.PolicyName)
}

func (s *Service) GetGroupPolicy(in *iam.GetGroupPolicyInput) (*iam.GetGroupPolicyOutput, error) {
	policies, err := find(s.visible().Groups, "group", in.GroupName)
	if err != nil {
		return nil, err
	}
	policy, err := find(policies, "policy", in.PolicyName)
	if err != nil {
		return nil, err
	}
	return &iam.GetGroupPolicyOutput{GroupName: in.GroupName, PolicyName: &policy.Name, PolicyDocument: encoded(policy.Document)}, nil
}

func (s *Service) ListGroupPolicies(in *iam.ListGroupPoliciesInput) (*iam.ListGroupPoliciesOutput, error) {
	policies, err := find(s.visible().Groups, "group", in.GroupName)
	if err != nil {
		return nil, err
	}
	page, marker, err := cutPage(s, policies.Names(), in.Marker, in.MaxItems)
	return &iam.ListGroupPoliciesOutput{PolicyNames: page, Marker: marker, IsTruncated: marker != nil}, err
}
