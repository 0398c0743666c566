package rollout

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// RecordKey is the tag that holds a rollout's record. It is stored in users'
// accounts: a change of format needs a new version, and code that still reads this one.
const RecordKey = "ansiblego:rollout"

const recordFormat = "v2 group=%s run=%s beat=%d end=%d/%d/%d was=%d/%d/%d wrote=%d/%d/%d " +
	"good=%d used=%d skew=%d since=%d from=%s to=%s passed=%t guard=%d pool=%t/%d/%d ack=%s"

// none stands in the record for an empty word.
const none = "-"

// What a rollout has done to scale-in protection.
const (
	protectedNone = iota
	protectedAll  // no instance was protected before
	protectedSome // some were, and the record has no room to say which
)

// Record is what a rollout keeps in a tag of its group, so that another run can
// finish it. It is saved before each change that it accounts for.
type Record struct {
	// Group is a hash of the group's identity, so that a copy on another group means nothing.
	Group string
	// Run names the owner, and Beat counts its saves.
	Run  string
	Beat int

	// Final are the sizes to end at.
	Final asgx.Sizes
	// Was and Wrote are the sizes before and after the owner's last write. A group at any others was changed by someone else.
	Was   asgx.Sizes
	Wrote asgx.Sizes

	// Healthy is the capacity that served at the start.
	Healthy int32
	// Used is how many balancers have had healthy instances.
	Used int
	// Spread is by how much the fullest zone then exceeded the emptiest.
	Spread int32
	// Since is when the last launch before the rollout began, in Unix milliseconds. Later launches are its own.
	Since int64

	// From and To are hashes of the previous source and of the new one. To also
	// lists a dead run's source, from a takeover until the new source is set.
	From string
	To   string
	// Passed says that a batch on the new source has passed.
	Passed bool

	// Guard is protectedNone, protectedAll or protectedSome.
	Guard int
	// Pool holds the sizes of the warm pool while the rollout keeps it empty.
	Pool PoolSizes
	// Ack names the last Request that Final includes.
	Ack string
}

// fields lists the record's values in the order of recordFormat.
func (r *Record) fields() []any {
	return []any{
		&r.Group, &r.Run, &r.Beat,
		&r.Final.Min, &r.Final.Desired, &r.Final.Max,
		&r.Was.Min, &r.Was.Desired, &r.Was.Max,
		&r.Wrote.Min, &r.Wrote.Desired, &r.Wrote.Max,
		&r.Healthy, &r.Used, &r.Spread, &r.Since, &r.From, &r.To, &r.Passed, &r.Guard,
		&r.Pool.Emptied, &r.Pool.Min, &r.Pool.MaxPrepared, &r.Ack,
	}
}

// String gives the tag's text. docs/rollouts.md has an example.
func (r Record) String() string {
	return fmt.Sprintf(recordFormat,
		r.Group, r.Run, r.Beat,
		r.Final.Min, r.Final.Desired, r.Final.Max,
		r.Was.Min, r.Was.Desired, r.Was.Max,
		r.Wrote.Min, r.Wrote.Desired, r.Wrote.Max,
		r.Healthy, r.Used, r.Spread, r.Since, r.From, r.To, r.Passed, r.Guard,
		r.Pool.Emptied, r.Pool.Min, r.Pool.MaxPrepared, r.Ack,
	)
}

// Find returns the record of a rollout in the group, or nil if there is none.
func Find(g *types.AutoScalingGroup) (*Record, error) {
	text := tagOf(g, RecordKey)
	if text == "" {
		return nil, nil
	}
	var (
		r   Record
		err error
	)
	if strings.HasPrefix(text, "v1 ") {
		r, err = parseV1(text, g)
	} else {
		_, err = fmt.Sscanf(text, recordFormat, r.fields()...)
	}
	if err != nil || !r.Final.Valid() {
		return nil, fmt.Errorf("the tag %s holds %q, which this release cannot read: upgrade, or set the group's sizes by hand and remove the tag", RecordKey, text)
	}
	if r.Group != identity(g) {
		return nil, nil
	}
	return &r, nil
}

// onTrial reports whether a source is one that the rollout set out to prove.
func (r Record) onTrial(source asgx.Source) bool { return strings.Contains(r.To, hash(source.Key())) }

// Reserved reports whether a tag belongs to rollouts.
func Reserved(key string) bool { return key == RecordKey || key == RequestKey }

func tagOf(g *types.AutoScalingGroup, key string) string {
	value, _ := asgx.LookUpTag(g, key)
	return strings.TrimSpace(value)
}

// identity differs between two groups, even if the second has the name of the first.
func identity(g *types.AutoScalingGroup) string { return hash(aws.ToString(g.AutoScalingGroupARN)) }

// hash shortens a text of any length to 8 characters, since a tag holds only 256.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:4])
}

// sameWrite reports whether two readings show the same save, or both show no record.
func sameWrite(a, b *Record) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Run == b.Run && a.Beat == b.Beat
}
