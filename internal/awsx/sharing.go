package awsx

import (
	"context"
	"encoding/json"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/runstate"
)

// leastSharedLife is how long credentials must still last for another task to start on them.
const leastSharedLife = 5 * time.Minute

// sharing passes temporary credentials among the tasks of one run.
// A task that cannot read or write the run's state just fetches its own.
type sharing struct {
	// key names everything that selects the credentials, as it is now.
	key func() string
	// name is that of the entry last used.
	name string
}

// sharedEntry is what the last fetch under a key left.
type sharedEntry struct {
	Credentials aws.Credentials
	// Until is when tasks stop taking the credentials. It is zero after a fetch that left nothing to share.
	Until time.Time
}

// entryFor shares credentials for the first half of their life, so that a rollout
// never starts with much less time than it would have had with its own.
func entryFor(fresh aws.Credentials) sharedEntry {
	life := time.Until(fresh.Expires)
	if !fresh.CanExpire || life <= leastSharedLife {
		return sharedEntry{}
	}
	return sharedEntry{Credentials: fresh, Until: fresh.Expires.Add(-max(life/2, leastSharedLife))}
}

func (e *sharedEntry) usable() bool { return e != nil && time.Now().Before(e.Until) }

func decodeEntry(text []byte) *sharedEntry {
	var entry sharedEntry
	if json.Unmarshal(text, &entry) != nil {
		return nil
	}
	return &entry
}

func (s *sharing) currentName() string { return "credentials " + s.key() }

func (s *sharing) read(ctx context.Context) *sharedEntry {
	text, _ := runstate.Get(ctx, s.name)
	return decodeEntry(text)
}

// find returns the credentials that another task has left, if they are still good.
func (s *sharing) find(ctx context.Context) (aws.Credentials, bool) {
	s.name = s.currentName()
	if entry := s.read(ctx); entry.usable() {
		return entry.Credentials, true
	}
	return aws.Credentials{}, false
}

// retrieve returns shared credentials, or else fetches and shares some.
// Of the tasks that need the same ones at once, one fetches and the others wait for it.
func (s *sharing) retrieve(ctx context.Context, source aws.CredentialsProvider) (aws.Credentials, error) {
	s.name = s.currentName()
	unlock, err := runstate.Lock(ctx, s.name)
	if err != nil {
		if ctx.Err() != nil {
			return aws.Credentials{}, &aws.RequestCanceledError{Err: ctx.Err()}
		}
		return source.Retrieve(ctx)
	}
	last := s.read(ctx)
	if last.usable() {
		unlock()
		return last.Credentials, nil
	}
	if last != nil && last.Until.IsZero() {
		unlock() // this fetch will hardly leave more than the last, so nobody should wait for it
	} else {
		defer unlock()
	}

	fresh, err := source.Retrieve(ctx)
	var entry sharedEntry
	// If a token file has changed meanwhile, there is no telling whose credentials these are.
	if err == nil && s.currentName() == s.name {
		entry = entryFor(fresh)
	}
	_ = runstate.Update(ctx, s.name, func(old []byte) ([]byte, error) {
		if !entry.usable() && decodeEntry(old).usable() { // another task has fared better
			return old, nil
		}
		return json.Marshal(entry)
	})
	return fresh, err
}

// drop keeps credentials that AWS has refused from other tasks. It leaves any that have replaced them.
func (s *sharing) drop(ctx context.Context, refused aws.Credentials) {
	_ = runstate.Update(ctx, s.name, func(old []byte) ([]byte, error) {
		entry := decodeEntry(old)
		if entry != nil && sameKeys(entry.Credentials, refused) {
			return nil, nil
		}
		return old, nil
	})
}
