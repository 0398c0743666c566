package cluster

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// Before an upgrade changes a role's policies, it saves them for rollback in the
// role's tags ansiblego:saved:0, ansiblego:saved:1 and so on. Joined, those hold
// savedPolicies as JSON, compressed with zlib, in base64.
const tagSavedPrefix = "ansiblego:saved:"

// savedPolicies is what a role had before an upgrade. A nil field is one that the upgrade has not changed.
type savedPolicies struct {
	Generation int      `json:"generation"`
	Managed    []string `json:"managed"`
	// Inline points to "" if there was no inline policy.
	Inline *string `json:"inline"`
}

func (s savedPolicies) tags() []types.Tag {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_ = json.NewEncoder(writer).Encode(s) // writing to memory cannot fail
	_ = writer.Close()
	encoded := base64.StdEncoding.AppendEncode(nil, packed.Bytes())
	var tags []types.Tag
	for part := range slices.Chunk(encoded, maxTagValue) {
		tags = append(tags, types.Tag{Key: new(tagSavedPrefix + strconv.Itoa(len(tags))), Value: new(string(part))})
	}
	return tags
}

// readSaved returns what the upgrade to a generation has saved, which may be nothing.
func readSaved(role *types.Role, generation int) (savedPolicies, error) {
	nothing := savedPolicies{Generation: generation}
	tags := iamx.Tags(role.Tags)
	var parts []string
	for tags[tagSavedPrefix+strconv.Itoa(len(parts))] != "" {
		parts = append(parts, tags[tagSavedPrefix+strconv.Itoa(len(parts))])
	}
	if len(parts) == 0 {
		return nothing, nil
	}
	var saved savedPolicies
	encoded := strings.NewReader(strings.Join(parts, ""))
	reader, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, encoded))
	if err == nil {
		err = json.NewDecoder(reader).Decode(&saved)
	}
	if err != nil {
		return nothing, fmt.Errorf("the tags %s* of role %s, which hold its earlier policies, are damaged. Delete them to go on without: %w",
			tagSavedPrefix, aws.ToString(role.RoleName), err)
	}
	if saved.Generation != generation {
		return nothing, nil
	}
	return saved, nil
}

// planSavingPolicies saves the policies that are about to change, unless an earlier run of this upgrade has.
func (r *run) planSavingPolicies(ctx context.Context, role *types.Role, generation int, managed, inline bool) error {
	saved, err := readSaved(role, generation)
	if err != nil {
		return err
	}
	managed = managed && saved.Managed == nil
	inline = inline && saved.Inline == nil
	if !managed && !inline {
		return nil
	}
	name := aws.ToString(role.RoleName)
	if managed {
		attached, err := r.account.role(name).AttachedPolicies(ctx)
		if err != nil {
			return err
		}
		saved.Managed = []string{}
		for _, policy := range attached {
			saved.Managed = append(saved.Managed, aws.ToString(policy.PolicyArn))
		}
	}
	if inline {
		document, err := r.account.inlinePolicy(ctx, name)
		if err != nil {
			return err
		}
		saved.Inline = &document
	}
	if len(savedKeys(role)) > len(saved.tags()) { // the end of a longer, older one would remain
		r.planForgettingPolicies(role)
	}
	r.addStep(func(ctx context.Context, _ fleet) error {
		_, err := r.account.iam.TagRole(ctx, &iam.TagRoleInput{RoleName: &name, Tags: saved.tags()})
		return err
	}, "save the policies of %s for a rollback", name)
	return nil
}

// inlinePolicy returns "" if the role has none.
func (a *account) inlinePolicy(ctx context.Context, role string) (string, error) {
	out, err := a.iam.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: new(inlinePolicyName)})
	if err != nil {
		return "", awsx.Ignore(err, iamx.NotFound)
	}
	document, err := iamx.Decode(aws.ToString(out.PolicyDocument))
	return string(document.JSON), err
}

func savedKeys(role *types.Role) []string {
	var keys []string
	for _, tag := range role.Tags {
		if key := aws.ToString(tag.Key); strings.HasPrefix(key, tagSavedPrefix) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (r *run) planForgettingPolicies(role *types.Role) {
	keys := savedKeys(role)
	if len(keys) == 0 {
		return
	}
	r.addStep(func(ctx context.Context, _ fleet) error {
		_, err := r.account.iam.UntagRole(ctx, &iam.UntagRoleInput{RoleName: role.RoleName, TagKeys: keys})
		return err
	}, "drop the saved policies of %s", aws.ToString(role.RoleName))
}

// savedRoles returns the roles of the selected node groups that hold saved policies.
func (r *run) savedRoles(ctx context.Context) (map[string]*types.Role, error) {
	roles := map[string]*types.Role{}
	for _, p := range r.selected() {
		if r.fileEntry(p).InstanceProfile != "" {
			continue
		}
		role, err := r.account.findRole(ctx, p.nodeGroup)
		if err != nil {
			return nil, err
		}
		if role != nil && len(savedKeys(role)) > 0 {
			roles[p.nodeGroup] = role
		}
	}
	return roles, nil
}

// planRestoringPolicies gives a role what it had before the upgrade to a generation.
func (r *run) planRestoringPolicies(nodeGroup string, role *types.Role, generation int) error {
	saved, err := readSaved(role, generation)
	if err != nil {
		return err
	}
	name := aws.ToString(role.RoleName)
	if saved.Managed != nil {
		args, err := r.account.roleArgs(nodeGroup, role, saved.Managed)
		if err != nil {
			return err
		}
		r.addModule("iam_role", args, "restore the managed policies of %s", name)
	}
	if saved.Inline != nil {
		r.addModule("iam_policy", policyArgs(name, *saved.Inline), "restore the inline policy of %s", name)
	}
	return nil
}
