package iamrole

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name            string            `arg:"name,required" aliases:"role_name" doc:"Name of the role."`
	State           string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether the role should exist."`
	Trust           ansiblemod.JSON   `arg:"assume_role_policy_document" doc:"The trust policy, as JSON text or a dictionary. It is compared by meaning, not by layout or order."`
	Path            string            `arg:"path" aliases:"path_prefix,prefix" doc:"Path of a new role, which starts and ends with /. It is / when omitted, and cannot be changed later."`
	Description     *string           `arg:"description" doc:"Description of the role. Left alone when omitted."`
	SessionDuration *int32            `arg:"max_session_duration" min:"3600" max:"43200" doc:"Longest session, from 3600 to 43200 seconds. Left alone when omitted."`
	Boundary        *string           `arg:"boundary" aliases:"boundary_policy_arn" doc:"ARN of the policy that bounds the role's permissions. An empty text removes the boundary. Left alone when omitted."`
	ManagedPolicies []any             `arg:"managed_policies" aliases:"managed_policy" doc:"Names or ARNs of the managed policies to attach. Left alone when omitted."`
	PurgePolicies   bool              `arg:"purge_policies" aliases:"purge_policy,purge_managed_policies" default:"true" doc:"Whether to detach the policies that a given managed_policies does not list."`
	Tags            map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the role. Left alone when omitted."`
	PurgeTags       bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list. Those that start with aws: stay."`
	CreateProfile   bool              `arg:"create_instance_profile" default:"true" doc:"Whether to put the role in an instance profile of the same name, which is created if need be."`
	DeleteProfile   bool              `arg:"delete_instance_profile" default:"false" doc:"Whether state=absent also deletes the instance profile of the same name, if the role is in it."`
	Wait            bool              `arg:"wait" default:"true" doc:"Whether to wait until IAM shows the change."`
	WaitTimeout     int32             `arg:"wait_timeout" default:"120" min:"0" doc:"Longest wait, in seconds."`
}

func (p params) absent() bool { return p.State == "absent" }

// check refuses bad options before anything is written.
func (p params) check() error {
	badName := iamx.CheckName("name", p.Name, 64)
	if p.absent() {
		return badName
	}
	return errors.Join(
		badName,
		checkTrust(string(p.Trust)),
		iamx.CheckPath("path", p.Path),
		checkBoundary(aws.ToString(p.Boundary)),
		checkDescription(aws.ToString(p.Description)),
		checkPolicyNames(p.ManagedPolicies),
		checkTagSpellings(p.Tags),
		resource.CheckTags("tags", p.Tags),
	)
}

func checkTrust(text string) error {
	if _, err := iamx.Parse(text); err != nil {
		return fmt.Errorf("assume_role_policy_document is no policy document: %w", err)
	}
	return nil
}

func checkBoundary(boundary string) error {
	if boundary != "" && !isPolicyARN(boundary) {
		return fmt.Errorf("boundary must be the ARN of an IAM policy, but is %q", boundary)
	}
	return nil
}

func checkDescription(description string) error {
	beyondLatin1 := func(r rune) bool { return r > unicode.MaxLatin1 }
	if utf8.RuneCountInString(description) > 1000 || strings.ContainsFunc(description, beyondLatin1) {
		return errors.New("description can have up to 1000 characters, and only those of Latin-1")
	}
	return nil
}

// checkPolicyNames refuses a blank name. Taken for an empty list, it would detach everything.
func checkPolicyNames(policies []any) error {
	for _, policy := range policies {
		if policy != nil && strings.TrimSpace(ansiblemod.Text(policy)) == "" {
			return errors.New("managed_policies holds an empty name; to detach every policy, give []")
		}
	}
	return nil
}

func checkTagSpellings(tags map[string]string) error {
	var problems []error
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		lower := strings.ToLower(name)
		if other, taken := spellings[lower]; taken {
			problems = append(problems, fmt.Errorf("tags: IAM takes %q and %q for the same name", other, name))
		}
		spellings[lower] = name
	}
	return errors.Join(problems...)
}
