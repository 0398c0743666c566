package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// The tags ansiblego:rules:0, ansiblego:rules:1 and so on say which of a group's rules the cluster file
// has declared. So a rule that has left the file can be told from one that was attached by hand.
// Each holds the format's version and some digests, as in "v1 0a1b2c3d 4e5f6a7b". Names would not fit.
const (
	tagRulesPrefix = "ansiblego:rules:"
	rulesVersion   = "v1"
	digestsPerTag  = 28
)

func shortDigest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

func (id ruleID) digest() string { return shortDigest(id.kind.setting + "/" + id.name) }

// ruleRecord is a sorted list of digests.
type ruleRecord []string

func recordOf(ids []ruleID) ruleRecord {
	var digests []string
	for _, id := range ids {
		digests = append(digests, id.digest())
	}
	return sets.Sorted(digests)
}

func (record ruleRecord) has(id ruleID) bool { return slices.Contains(record, id.digest()) }

func (record ruleRecord) tags() map[string]asgx.Tag {
	tags := map[string]asgx.Tag{}
	for digests := range slices.Chunk(record, digestsPerTag) {
		tags[tagRulesPrefix+strconv.Itoa(len(tags))] = asgx.Tag{Value: rulesVersion + " " + strings.Join(digests, " ")}
	}
	return tags
}

// ruleRecordKeys returns the tags that hold the group's record. The group may be nil.
func (g *group) ruleRecordKeys() []string {
	if g == nil {
		return nil
	}
	var keys []string
	for _, tag := range g.asg.Tags {
		if key := aws.ToString(tag.Key); strings.HasPrefix(key, tagRulesPrefix) {
			keys = append(keys, key)
		}
	}
	return keys
}

// ruleRecord is empty for a nil group.
func (g *group) ruleRecord() (ruleRecord, error) {
	var digests []string
	for _, key := range g.ruleRecordKeys() {
		rest, known := strings.CutPrefix(g.tag(key), rulesVersion+" ")
		if !known {
			return nil, errUnknownFormat(g, key)
		}
		digests = append(digests, strings.Fields(rest)...)
	}
	return sets.Sorted(digests), nil
}

func errUnknownFormat(g *group, key string) error {
	return fmt.Errorf("the tag %s of %s is damaged, or a later release wrote it. Use that release, or delete the tag", key, g.name)
}

// planRuleRecord adds a step that turns one record of a group into another.
func (r *run) planRuleRecord(name string, have, want ruleRecord) {
	if slices.Equal(have, want) {
		return
	}
	tags := want.tags()
	var spare []string
	for n := len(tags); n < len(have.tags()); n++ {
		spare = append(spare, tagRulesPrefix+strconv.Itoa(n))
	}
	r.addStep(func(ctx context.Context, _ fleet) error {
		if len(tags) > 0 {
			if err := asgx.PutTags(ctx, r.account.scaling, name, tags); err != nil {
				return err
			}
		}
		if len(spare) == 0 {
			return nil
		}
		return asgx.DeleteTags(ctx, r.account.scaling, name, spare...)
	}, "record which rules of %s are the cluster file's", name)
}
