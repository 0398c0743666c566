package iamfake

import (
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// mostAttached is the default quota of managed policies on a role.
const mostAttached = 10

// Policy is a managed policy, with one version.
type Policy struct {
	types.Policy
	Document string
}

func (s State) policy(arn *string) (*Policy, error) { return find(s.Policies, "policy", arn) }

// AddPolicy adds a managed policy of the account's, and returns its ARN.
func (s *Service) AddPolicy(name, document string) string {
	return s.addPolicy(*arnOf("policy", "/", name), document)
}

// AddAWSPolicy adds one of the policies that AWS manages, and returns its ARN.
func (s *Service) AddAWSPolicy(name, document string) string {
	return s.addPolicy("arn:aws:iam::aws:policy/"+name, document)
}

func (s *Service) addPolicy(arn, document string) string {
	s.State.Policies[key(&arn)] = &Policy{Document: document, Policy: types.Policy{
		Arn:              &arn,
		PolicyName:       new(path.Base(arn)),
		PolicyId:         s.nextID("ANPA"),
		Path:             new("/"),
		DefaultVersionId: new("v1"),
		IsAttachable:     true,
	}}
	return arn
}

func (s *Service) GetPolicy(in *iam.GetPolicyInput) (*iam.GetPolicyOutput, error) {
	policy, err := s.visible().policy(in.PolicyArn)
	if err != nil {
		return nil, err
	}
	return &iam.GetPolicyOutput{Policy: awstest.Copy[*types.Policy](policy.Policy)}, nil
}

func (s *Service) GetPolicyVersion(in *iam.GetPolicyVersionInput) (*iam.GetPolicyVersionOutput, error) {
	policy, err := s.visible().policy(in.PolicyArn)
	if err != nil {
		return nil, err
	}
	if aws.ToString(in.VersionId) != *policy.DefaultVersionId {
		return nil, awstest.Refusal("NoSuchEntity", "Policy %s version %s does not exist.", *policy.Arn, aws.ToString(in.VersionId))
	}
	version := &types.PolicyVersion{VersionId: in.VersionId, IsDefaultVersion: true, Document: encoded(policy.Document)}
	return &iam.GetPolicyVersionOutput{PolicyVersion: version}, nil
}

func (s *Service) ListPolicies(in *iam.ListPoliciesInput) (*iam.ListPoliciesOutput, error) {
	var policies []types.Policy
	for _, policy := range inOrder(s.visible().Policies) {
		scope := types.PolicyScopeTypeLocal
		if strings.HasPrefix(*policy.Arn, "arn:aws:iam::aws:") {
			scope = types.PolicyScopeTypeAws
		}
		if in.Scope == "" || in.Scope == types.PolicyScopeTypeAll || in.Scope == scope {
			policies = append(policies, awstest.Copy[types.Policy](policy.Policy))
		}
	}
	page, marker, err := cutPage(s, policies, in.Marker, in.MaxItems)
	return &iam.ListPoliciesOutput{Policies: page, Marker: marker, IsTruncated: marker != nil}, err
}

func (s *Service) AttachRolePolicy(in *iam.AttachRolePolicyInput) (*iam.AttachRolePolicyOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	policy, err := s.State.policy(in.PolicyArn)
	if err != nil {
		return nil, err
	}
	if slices.Contains(role.Attached, *policy.Arn) {
		return &iam.AttachRolePolicyOutput{}, nil
	}
	if len(role.Attached) >= mostAttached {
		return nil, overQuota("PoliciesPerRole", mostAttached)
	}
	role.Attached = append(role.Attached, *policy.Arn)
	return &iam.AttachRolePolicyOutput{}, nil
}

func (s *Service) DetachRolePolicy(in *iam.DetachRolePolicyInput) (*iam.DetachRolePolicyOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(role.Attached, func(arn string) bool { return key(&arn) == key(in.PolicyArn) })
	if i < 0 {
		return nil, awstest.Refusal("NoSuchEntity", "Policy %s was not found.", *in.PolicyArn)
	}
	role.Attached = slices.Delete(role.Attached, i, i+1)
	return &iam.DetachRolePolicyOutput{}, nil
}

func (s *Service) ListAttachedRolePolicies(in *iam.ListAttachedRolePoliciesInput) (*iam.ListAttachedRolePoliciesOutput, error) {
	role, err := s.visible().role(in.RoleName)
	if err != nil {
		return nil, err
	}
	var attached []types.AttachedPolicy
	for _, arn := range role.Attached {
		attached = append(attached, types.AttachedPolicy{PolicyArn: &arn, PolicyName: new(path.Base(arn))})
	}
	page, marker, err := cutPage(s, attached, in.Marker, in.MaxItems)
	return &iam.ListAttachedRolePoliciesOutput{AttachedPolicies: page, Marker: marker, IsTruncated: marker != nil}, err
}
