package instances

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// EC2's answers to a token that has been used: its instances are gone, or the request was another.
const (
	tokenTerminated = "IdempotentInstanceTerminated"
	tokenMismatch   = "IdempotentParameterMismatch"
)

// launcher carries out one Launch.
type launcher struct {
	Launch
	fleet  *Fleet
	prefix string
	tags   map[string]string
	// caughtUp says that the search has had the time to show every earlier launch.
	caughtUp bool
	began    time.Time
}

func (l *launcher) launch(ctx context.Context) error {
	l.began = time.Now()
	switch {
	case l.Request.ClientToken != nil:
		return l.launchWithUsersToken(ctx)
	case l.Always:
		return l.run(ctx, rand.Text())
	}
	// The search may show only a part of a launch that was made moments ago.
	if slices.ContainsFunc(l.fleet.Matches, l.isRecent) {
		if err := l.catchUp(ctx); err != nil {
			return err
		}
	}
	const mostUsedTokens = 1000
	first := nextLaunchNumber(l.fleet.found, l.prefix)
	for number := first; number < first+mostUsedTokens; number++ {
		err := l.run(ctx, l.prefix+strconv.Itoa(number))
		if awsx.IsCode(err, tokenMismatch) {
			err = l.catchUp(ctx)
		}
		if awsx.Ignore(err, tokenTerminated) != nil {
			return err
		}
		if len(l.fleet.Launched) >= l.Count {
			return nil
		}
	}
	return fmt.Errorf("EC2 says that each of %d client tokens has been used", mostUsedTokens)
}

func (l *launcher) launchWithUsersToken(ctx context.Context) error {
	err := l.run(ctx, *l.Request.ClientToken)
	if awsx.IsCode(err, tokenMismatch) {
		if again := l.catchUp(ctx); again != nil {
			return again
		}
	}
	if awsx.IsCode(err, tokenMismatch, tokenTerminated) || err == nil && len(l.fleet.Launched) < l.Count {
		used := fmt.Errorf("the id %q has been used for another launch, or its instances were terminated. Choose a new id", *l.Request.ClientToken)
		return errors.Join(used, err)
	}
	return err
}

func (l *launcher) isRecent(i *types.Instance) bool {
	_, ours := launchNumber(i, l.prefix)
	return ours && (State(i) == Pending || time.Since(aws.ToTime(i.LaunchTime)) < awsx.ReadLag)
}

// catchUp gives the search the time to show every earlier launch, and has the task plan again if it then shows more.
func (l *launcher) catchUp(ctx context.Context) error {
	if l.caughtUp {
		return nil
	}
	l.caughtUp = true
	if err := wait.Pause(ctx, awsx.ReadLag, "waiting for EC2 to list the instances that earlier tasks launched"); err != nil {
		return err
	}
	found, err := l.fleet.search(ctx)
	if err != nil {
		return err
	}
	if more := sets.Without(IDs(found), IDs(l.fleet.found)); len(more) > 0 {
		return ansiblemod.PlanAgain(fmt.Errorf("another run has launched %s", some(more)))
	}
	return nil
}

// run asks for the instances that are still lacking, and adds those that it gets to the fleet's Launched.
func (l *launcher) run(ctx context.Context, token string) error {
	f := l.fleet
	request := *l.Request
	request.ClientToken = &token
	request.MinCount = new(int32(l.Count - len(f.Launched)))
	request.MaxCount = request.MinCount
	sent := time.Now()
	out, err := l.send(ctx, &request)
	if err != nil {
		return err
	}
	requested := requestTime(out, sent)
	var fresh, earlier []*types.Instance
	for n := range out.Instances {
		i := &out.Instances[n]
		switch {
		case l.Always:
			fresh = append(fresh, i)
		case Heading(i) != Running:
			continue
		case l.isEarlier(i, requested):
			earlier = append(earlier, i)
		default:
			fresh = append(fresh, i)
		}
		f.latest[*i.InstanceId] = i
	}
	if len(fresh)+len(earlier) == 0 {
		return nil
	}
	kept, err := l.stillSelected(ctx, earlier, requested)
	ids := sets.Sorted(IDs(fresh), kept)
	f.Launched = sets.Sorted(f.Launched, ids)
	ansiblemod.Attach(ctx, "instance_ids", sets.Sorted(IDs(f.Matches), f.Launched))
	if err == nil {
		err = l.awaitTags(ctx, IDs(fresh))
	}
	if err != nil {
		ansiblemod.Didf(ctx, "launch %s", some(ids))
	}
	return err
}

// awaitTags gives reads the time to show new instances with their tags, so that the next task finds them.
func (l *launcher) awaitTags(ctx context.Context, ids []string) error {
	err := l.fleet.until(ctx, ids, awsx.ReadLag, func(_ string, i *types.Instance) (bool, error) {
		return i != nil && includes(ec2x.Tags(i.Tags), l.tags), nil
	})
	if isTimeout(err) {
		return nil
	}
	return err
}

// send repeats the request while EC2 refuses it for something that passes.
func (l *launcher) send(ctx context.Context, request *ec2.RunInstancesInput) (*ec2.RunInstancesOutput, error) {
	ctx, waiting := ansiblemod.StartWait(ctx)
	defer waiting.End()
	started := time.Now()
	for {
		out, err := l.fleet.Client.RunInstances(ctx, request)
		if time.Since(started) >= l.retryTime(err) {
			return out, err
		}
		waiting.Describef("%s; trying again", wait.Summary(err))
		if stopped := wait.Sleep(ctx, 3*time.Second); stopped != nil {
			return nil, errors.Join(err, stopped)
		}
	}
}

// retryTime is how long a launch that failed with err is worth repeating.
func (l *launcher) retryTime(err error) time.Duration {
	switch {
	case IsProfileUnseen(err):
		return awsx.ProfileLag
	case awsx.IsCode(err, "InvalidGroup.NotFound", "InvalidKeyPair.NotFound", "InvalidSubnetID.NotFound"):
		return awsx.ReadLag
	case awsx.IsCode(err, "SpotMaxPriceTooLow", "InsufficientInstanceCapacity"):
		return l.SpotTimeout
	}
	return 0
}

// IsProfileUnseen reports whether EC2 refused an instance profile that it may not see yet.
func IsProfileUnseen(err error) bool {
	return awsx.IsCode(err, "InvalidParameterValue") && strings.Contains(strings.ToLower(awsx.Message(err)), "invalid iam instance profile")
}

func (l *launcher) turnOffSourceDestCheck(ctx context.Context) error {
	f := l.fleet
	for _, id := range f.Launched {
		if err := f.modify(ctx, sourceDestChange(id, new(false))); err != nil {
			return err
		}
		f.diff.expect(id, func(now *types.Instance) bool { return !sourceDestField.Read(now) })
	}
	return f.readBack(ctx)
}
