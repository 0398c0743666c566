package iamfake

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

const document = `{"Statement": "a+b"}`

func expect(t *testing.T, code string) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if awsx.Code(err) != code {
			t.Errorf("got %v, want %q", err, code)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := Of(awstest.New())
	ok := expect(t, "")
	overLimit := expect(t, "LimitExceeded")
	conflict := expect(t, "DeleteConflict")
	name := new("node")

	ok(s.CreateRole(&iam.CreateRoleInput{RoleName: name, AssumeRolePolicyDocument: new(document)}))
	expect(t, "EntityAlreadyExists")(s.CreateRole(&iam.CreateRoleInput{RoleName: new("NODE"), AssumeRolePolicyDocument: new(document)}))
	expect(t, "MalformedPolicyDocument")(s.UpdateAssumeRolePolicy(&iam.UpdateAssumeRolePolicyInput{RoleName: name, PolicyDocument: new("{}")}))
	sameName := []types.Tag{{Key: new("a"), Value: name}, {Key: new("A"), Value: name}}
	expect(t, "InvalidInput")(s.TagRole(&iam.TagRoleInput{RoleName: name, Tags: sameName}))

	ok(s.CreateInstanceProfile(&iam.CreateInstanceProfileInput{InstanceProfileName: name}))
	join := &iam.AddRoleToInstanceProfileInput{InstanceProfileName: name, RoleName: name}
	ok(s.AddRoleToInstanceProfile(join))
	overLimit(s.AddRoleToInstanceProfile(join))
	conflict(s.DeleteInstanceProfile(&iam.DeleteInstanceProfileInput{InstanceProfileName: name}))
	conflict(s.DeleteRole(&iam.DeleteRoleInput{RoleName: name}))

	for n := range 10 {
		ok(s.AttachRolePolicy(&iam.AttachRolePolicyInput{RoleName: name, PolicyArn: new(s.AddPolicy(strconv.Itoa(n), document))}))
	}
	overLimit(s.AttachRolePolicy(&iam.AttachRolePolicyInput{RoleName: name, PolicyArn: new(s.AddPolicy("more", document))}))

	s.AddUser("node")
	overHalf := new(`{"Statement": "` + strings.Repeat("x", userInlineSize/2) + `"}`)
	ok(s.PutUserPolicy(&iam.PutUserPolicyInput{UserName: name, PolicyName: new("a"), PolicyDocument: overHalf}))
	ok(s.PutUserPolicy(&iam.PutUserPolicyInput{UserName: name, PolicyName: new("A"), PolicyDocument: overHalf}))
	overLimit(s.PutUserPolicy(&iam.PutUserPolicyInput{UserName: name, PolicyName: new("b"), PolicyDocument: overHalf}))
}

func TestReadsLagPageAndEncode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		Of(a).Lag = 5 * time.Second
		client := iam.NewFromConfig(a.Config())
		for n := range 101 {
			input := &iam.CreateRoleInput{RoleName: new(strconv.Itoa(n)), AssumeRolePolicyDocument: new(document)}
			expect(t, "")(client.CreateRole(t.Context(), input))
		}
		expect(t, "NoSuchEntity")(client.GetRole(t.Context(), &iam.GetRoleInput{RoleName: new("0")}))
		time.Sleep(5 * time.Second)
		page, err := client.ListRoles(t.Context(), &iam.ListRolesInput{})
		if err != nil || len(page.Roles) != 100 || !page.IsTruncated {
			t.Fatalf("%v, %v", page, err)
		}
		if got := *page.Roles[0].AssumeRolePolicyDocument; got != "%7B%22Statement%22%3A%20%22a%2Bb%22%7D" {
			t.Error(got)
		}
	})
}
