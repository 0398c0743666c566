package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/lease"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// An owner record is a tag on one of the cluster's groups, such as
// ansiblego:owner:k3x9a2bq = "retire 7", where 7 counts the heartbeats.
//
// Each run has a key of its own, so no run overwrites another's record. A run
// writes its record, and then reads all the groups. Of two runs that do so at
// once, at least one sees the other's record, and stops.
const tagOwnerPrefix = "ansiblego:owner:"

const releaseTimeout = 15 * time.Second

var errLost = errors.New("this run no longer owns the cluster, and has stopped. Look at status.yml before you run it again")

// ownerRecord is where a record is.
type ownerRecord struct{ group, key string }

// ownerRecords returns the value of each record.
func (f fleet) ownerRecords() map[ownerRecord]string {
	records := map[ownerRecord]string{}
	for _, g := range f.live() {
		for _, tag := range g.asg.Tags {
			if key := aws.ToString(tag.Key); strings.HasPrefix(key, tagOwnerPrefix) {
				records[ownerRecord{g.name, key}] = aws.ToString(tag.Value)
			}
		}
	}
	return records
}

// describeOwners returns a text that changes with each heartbeat, or "" if there is no record.
func describeOwners(records map[ownerRecord]string) string {
	var texts []string
	for record, value := range records {
		action, beat, _ := strings.Cut(value, " ")
		texts = append(texts, fmt.Sprintf("%s.yml (run %s, heartbeat %s)", action, strings.TrimPrefix(record.key, tagOwnerPrefix), beat))
	}
	return strings.Join(sets.Sorted(texts), " and ")
}

func errBusy(records map[ownerRecord]string) error {
	return fmt.Errorf("another run is changing the cluster: %s. Wait for it to end, or stop it", describeOwners(records))
}

// owner is this run's hold on the cluster.
type owner struct {
	account *account
	action  Action
	// dead are the records of runs that were found dead.
	dead map[ownerRecord]string

	// record has an empty group until it is written.
	record ownerRecord
	// deleted are the groups that this run has deleted. A record goes with its group.
	deleted []string
	// lost ends when the record is lost or released.
	lost    context.Context
	lose    context.CancelCauseFunc
	stopped chan struct{}
}

func newOwner(ctx context.Context, a *account, action Action) *owner {
	o := &owner{account: a, action: action, record: ownerRecord{key: tagOwnerPrefix + lease.NewRun()}}
	o.lost, o.lose = context.WithCancelCause(context.WithoutCancel(ctx))
	return o
}

// watchOthers fails if the run that left a record is alive. It only reads.
func (o *owner) watchOthers(ctx context.Context) error {
	var records map[ownerRecord]string
	verdict, err := lease.Watch(ctx, o.account.spec.timeout(), func(ctx context.Context) (string, error) {
		f, err := o.account.fleet(ctx)
		records = f.ownerRecords()
		return describeOwners(records), err
	})
	switch {
	case err != nil:
		return err
	case verdict == lease.Alive:
		return errBusy(records)
	case verdict == lease.Dead:
		o.dead = records
		ansiblemod.Warnf(ctx, "An earlier run was killed, or lost its connection: %s.", describeOwners(records))
	}
	return nil
}

func (o *owner) claimed() bool { return o.record.group != "" }

// others returns the records of other runs, apart from the dead.
func (o *owner) others(f fleet) map[ownerRecord]string {
	records := f.ownerRecords()
	maps.DeleteFunc(records, func(record ownerRecord, value string) bool {
		lastValue, dead := o.dead[record]
		return record == o.record || dead && value == lastValue
	})
	return records
}

// claim writes the record to a group, and keeps its heartbeat until release.
func (o *owner) claim(ctx context.Context, holder string) error {
	o.record.group = holder
	written := time.Now()
	if err := o.write(ctx, 0); err != nil {
		if !awsx.IsUncertain(err) && ctx.Err() == nil {
			o.record.group = "" // there is nothing to release
		}
		return err
	}
	if err := wait.Sleep(ctx, lease.ClaimDelay); err != nil {
		return err
	}
	err := awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		f, err := o.account.fleet(ctx)
		if others := o.others(f); len(others) > 0 {
			return "", errBusy(others)
		}
		if _, shown := f.ownerRecords()[o.record]; !shown {
			return "AWS does not show the owner record yet", err
		}
		return "", nil
	})
	if err != nil {
		return err
	}
	for record := range o.dead {
		if err := o.account.deleteTag(ctx, record.group, record.key); err != nil {
			return err
		}
	}
	o.stopped = make(chan struct{})
	go o.keepAlive(written)
	return nil
}

func (o *owner) write(ctx context.Context, beat int) error {
	return o.account.setTag(ctx, o.record.group, o.record.key, fmt.Sprintf("%s %d", o.action, beat))
}

// check returns an error if a read shows that this run may not write.
func (o *owner) check(f fleet) error {
	if others := o.others(f); len(others) > 0 {
		return errBusy(others)
	}
	if _, shown := f.ownerRecords()[o.record]; !shown && o.holderIn(f) {
		return errLost
	}
	return nil
}

// holderIn is false before the claim, and once destroy has deleted the cluster's last group.
func (o *owner) holderIn(f fleet) bool { return f.live().find(o.record.group) != nil }

// keepAlive ends o.lost if the record is taken away, or cannot be renewed before another run might take over.
func (o *owner) keepAlive(renewed time.Time) {
	defer close(o.stopped)
	for beat := 1; wait.Sleep(o.lost, lease.Heartbeat) == nil; beat++ {
		began := time.Now()
		ctx, cancel := context.WithDeadline(o.lost, renewed.Add(lease.Lapse))
		err := o.renew(ctx, beat)
		cancel()
		if err == nil {
			renewed = began
		} else if time.Since(renewed)+lease.Heartbeat > lease.Lapse {
			o.lose(fmt.Errorf("%w. Its record could not be renewed: %s", errLost, err.Error()))
		}
	}
}

func (o *owner) renew(ctx context.Context, beat int) error {
	f, err := o.account.fleet(ctx)
	if err != nil {
		return err
	}
	if err := o.check(f); err != nil {
		o.lose(err)
		return nil
	}
	if !o.holderIn(f) {
		return nil
	}
	return o.write(ctx, beat)
}

// guard runs do with a context that ends if the record is lost.
func (o *owner) guard(ctx context.Context, do func(context.Context) error) error {
	if err := context.Cause(o.lost); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := context.AfterFunc(o.lost, func() { cancel(context.Cause(o.lost)) })
	defer stop()
	err := do(ctx)
	if lost := context.Cause(o.lost); err != nil && lost != nil {
		return lost
	}
	return err
}

// release removes the record, also after the run has been cancelled.
func (o *owner) release(ctx context.Context) {
	o.lose(errLost)
	if o.stopped != nil {
		<-o.stopped
	}
	if !o.claimed() || slices.Contains(o.deleted, o.record.group) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	if err := o.account.deleteTag(ctx, o.record.group, o.record.key); err != nil {
		ansiblemod.Warnf(ctx, "The next run will wait for a minute, because the owner record is still there: %v", err)
	}
}

// pickHolder returns the group to hold the record: one that stays, or else the last to go.
func pickHolder(f fleet, toDelete []string) string {
	names := f.live().names()
	if staying := sets.Without(names, toDelete); len(staying) > 0 {
		return staying[0]
	}
	for _, name := range slices.Backward(toDelete) {
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}
