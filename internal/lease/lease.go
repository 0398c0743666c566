// Package lease tells whether the run that owns something is still alive.
//
// The owner keeps a record, in a tag, and rewrites it with a new heartbeat every
// few seconds. Another run watches whether the text changes, so that no two
// clocks are ever compared. Tags have no compare-and-swap: a claim is a write,
// a short wait, and a read that shows whose write came last.
package lease

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

const (
	// Heartbeat is how often an owner rewrites its record.
	Heartbeat = 10 * time.Second
	// ClaimDelay is the wait between writing a claim and reading it back.
	ClaimDelay = time.Second
	// Lapse is the silence after which an owner must claim again, since a takeover may be under way.
	Lapse = 45 * time.Second
	// Expiry is the silence after which an owner is taken for dead.
	Expiry = time.Minute

	// lagAllowance is how long after the first read a change may still be the last write of a dead owner.
	lagAllowance = 3 * time.Second
)

// NewRun returns a random name for a run.
func NewRun() string { return strings.ToLower(rand.Text()[:8]) }

// Verdict is what became of an owner.
type Verdict int

const (
	// Released means that the record is gone.
	Released Verdict = iota
	// Alive means that the record has changed.
	Alive
	// Dead means that it stood still until it expired.
	Dead
)

// Watch reads a record until it can tell what became of the owner, which takes
// up to Expiry. read returns "" when there is no record. An outage, which may
// have silenced the owner too, starts the count again; timeout bounds that.
func Watch(ctx context.Context, timeout time.Duration, read func(context.Context) (string, error)) (Verdict, error) {
	var (
		verdict Verdict
		last    string
		since   time.Time
	)
	limit := Expiry + lagAllowance + max(timeout, Expiry)
	err := awsx.Until(ctx, limit, func(ctx context.Context) (string, error) {
		text, err := read(ctx)
		switch {
		case err != nil:
			since = time.Time{}
			return "", err
		case text == "":
			verdict = Released
			return "", nil
		case since.IsZero(), text != last && time.Since(since) < lagAllowance:
			last = text
			since = time.Now()
		case text != last:
			verdict = Alive
			return "", nil
		case time.Since(since) >= Expiry:
			verdict = Dead
			return "", nil
		}
		return "waiting up to a minute to see whether an earlier run is still alive", nil
	})
	return verdict, err
}
