package awsx

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/runstate"
)

// sharingTask returns the renewer of a task that starts now.
func sharingTask(run context.Context, key string, source aws.CredentialsProvider) *renewer {
	r := newRenewer(aws.NewCredentialsCache(source), "")
	r.share(run, &sharing{key: func() string { return key }})
	return r
}

func TestATaskStartsOnlyOnCredentialsWithHalfTheirLifeLeft(t *testing.T) {
	for life, c := range map[time.Duration]struct {
		fetches int
		least   time.Duration
	}{
		time.Hour:        {2, 30 * time.Minute},
		15 * time.Minute: {8, 7 * time.Minute},
		8 * time.Minute:  {20, 5 * time.Minute},
		4 * time.Minute:  {60, 4 * time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			run := runstate.InMemory(t.Context())
			i := &issuer{life: life, expiry: map[string]time.Time{}}
			for range 60 {
				got, err := sharingTask(run, "key", i).Retrieve(run)
				if err != nil || time.Until(got.Expires) < c.least {
					t.Fatalf("a life of %v: started with %v left, %v", life, time.Until(got.Expires), err)
				}
				time.Sleep(time.Minute)
			}
			if i.fetches != c.fetches {
				t.Errorf("a life of %v: %d fetches for 60 tasks, want %d", life, i.fetches, c.fetches)
			}
		})
	}
}

func TestLongTasksRenewSharedCredentialsEarlyAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := runstate.InMemory(t.Context())
		i := &issuer{life: time.Hour, expiry: map[string]time.Time{}}
		tasks := []*renewer{sharingTask(run, "key", i), sharingTask(run, "key", i)}
		for range 140 {
			for _, task := range tasks {
				if got, err := task.Retrieve(run); err != nil || time.Until(got.Expires) < renewalWindow {
					t.Fatalf("%v left, %v", time.Until(got.Expires), err)
				}
			}
			time.Sleep(time.Minute)
		}
		if i.fetches != 3 {
			t.Errorf("%d fetches, want 3", i.fetches)
		}
	})
}

// slowly is a source that takes a second.
func slowly(fetches *atomic.Int32, gives aws.Credentials, err error) aws.CredentialsProviderFunc {
	return func(context.Context) (aws.Credentials, error) {
		fetches.Add(1)
		time.Sleep(time.Second)
		return gives, err
	}
}

func TestTwentyForksAtOnce(t *testing.T) {
	lasting := aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret"}
	temporary := lasting
	temporary.CanExpire = true
	temporary.Expires = time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		gives   aws.Credentials
		err     error
		fetches int32
		took    time.Duration
	}{
		"temporary credentials are fetched once":     {temporary, nil, 1, time.Second},
		"others are not shared, nor fetched in turn": {lasting, nil, 20, 2 * time.Second},
		"a failure is not shared, nor met by turns":  {aws.Credentials{}, errors.New("denied"), 20, 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			run := runstate.InMemory(t.Context())
			var fetches atomic.Int32
			var forks sync.WaitGroup
			start := time.Now()
			for range 20 {
				forks.Go(func() {
					if _, err := sharingTask(run, "key", slowly(&fetches, c.gives, c.err)).Retrieve(run); !errors.Is(err, c.err) {
						t.Errorf("%s: %v", name, err)
					}
				})
			}
			forks.Wait()
			if fetches.Load() != c.fetches || time.Since(start) != c.took {
				t.Errorf("%s: %d fetches in %v", name, fetches.Load(), time.Since(start))
			}
		})
	}
}

func TestAPromptHoldsUpNeitherAnotherProfileNorAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := runstate.InMemory(t.Context())
		prompting := &issuer{trouble: func(context.Context) error {
			<-t.Context().Done()
			return errors.New("no answer")
		}}
		go func() { _, _ = sharingTask(run, "prompting", prompting).Retrieve(run) }()
		synctest.Wait()

		other := &issuer{life: time.Hour, expiry: map[string]time.Time{}}
		if _, err := sharingTask(run, "other", other).Retrieve(run); err != nil {
			t.Error(err)
		}
		interrupted, interrupt := context.WithCancel(run)
		time.AfterFunc(time.Second, interrupt)
		if _, err := sharingTask(run, "prompting", prompting).Retrieve(interrupted); !errors.Is(err, context.Canceled) || prompting.fetches != 1 {
			t.Errorf("%v after %d prompts", err, prompting.fetches)
		}
	})
}

func TestCredentialsAreNotSharedIfTheirKeyChangedDuringTheFetch(t *testing.T) {
	run := runstate.InMemory(t.Context())
	i := &issuer{life: time.Hour, expiry: map[string]time.Time{}}
	key := "before"
	s := &sharing{key: func() string { return key }}
	_, err := s.retrieve(run, aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		key = "after"
		return i.Retrieve(ctx)
	}))
	for _, key = range []string{"before", "after"} {
		if _, found := s.find(run); found || err != nil {
			t.Errorf("shared as %s, %v", key, err)
		}
	}
}
