package ec2key

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Runs meet a fault, some of them side by side, and then the task runs once more.
// The pair that is left must have had its private key delivered, once, and no other key may appear anywhere.
func TestAPrivateKeyIsDeliveredOnce(t *testing.T) {
	for seed := range uint64(150) {
		inAccount(t, func(a *account) {
			random := rand.New(rand.NewPCG(seed, 0))
			bystander := a.ok(imported().With(args{"name": "deploy-2"})).Get("key.id").Str
			a.aws.Calls = nil
			a.keys.Lag = time.Duration(random.IntN(2)) * 3 * time.Second
			folder := t.TempDir()
			task := generated.Diff()
			toFile := random.IntN(2) == 0
			if toFile {
				task = task.With(args{"file_name": filepath.Join(folder, "key")})
			}
			results := a.runWithFault(random, task)
			a.aws.Before, a.aws.After = nil, nil
			time.Sleep(a.keys.Lag)
			results = append(results, a.runTogether(a.t.Context(), 1+random.IntN(2), task)...)

			if len(a.keys.Pairs) != 2 || *a.keys.Pairs[0].KeyPairId != bystander || len(a.keys.Pairs[1].Tags) > 0 {
				a.t.Fatalf("seed %d: the pairs are %s, after %s", seed, awstest.Copy[any](a.keys.Pairs), results)
			}
			inResults := 0
			var delivered []string
			for _, result := range results {
				inResults += strings.Count(result.Raw, "BEGIN RSA PRIVATE KEY")
				if key := result.Get("key.private_key"); key.Exists() {
					delivered = append(delivered, key.Str)
				}
			}
			if inResults != len(delivered) || toFile && inResults > 0 {
				a.t.Errorf("seed %d: a key leaked: %s", seed, results)
			}
			delivered = append(delivered, contents(t, folder)...)
			if !slices.Equal(delivered, []string{a.keys.PrivateKeys[*a.keys.Pairs[1].KeyPairId]}) {
				a.t.Errorf("seed %d: delivered %q, after %s", seed, delivered, results)
			}
		})
	}
}

func (a *account) runWithFault(random *rand.Rand, task args) []gjson.Result {
	ctx, interrupt := context.WithCancel(a.t.Context())
	defer interrupt()
	fault := []string{"lost reply", "interruption", "kill", "no untagging"}[random.IntN(4)]
	unlucky := 1 + random.IntN(2)
	a.aws.After = func(call awstest.Call) error {
		switch {
		case fault == "kill" && call.Operation == "CreateKeyPair":
			killed := errors.New("killed")
			a.aws.Before = func(awstest.Call) error { return killed }
			return killed
		case !call.Writes() || a.aws.Writes() != unlucky:
		case fault == "lost reply":
			return awstest.LostReply
		case fault == "interruption":
			interrupt()
		}
		return nil
	}
	if fault == "no untagging" {
		a.deny("DeleteTags")
	}
	return a.runTogether(ctx, 1+random.IntN(2), task)
}

func (a *account) runTogether(ctx context.Context, count int, task args) []gjson.Result {
	results := make([]gjson.Result, count)
	var runs sync.WaitGroup
	for i := range results {
		runs.Go(func() { results[i] = ansiblemodtest.Run(ctx, a.t, a.module, task) })
	}
	runs.Wait()
	return results
}

// Nobody reads the result of a run whose Ansible was interrupted.
func TestAnInterruptedRunLeavesNoPairWhoseKeyIsInItsResult(t *testing.T) {
	for _, operation := range []string{"CreateKeyPair", "DeleteTags"} {
		inAccount(t, func(a *account) {
			ctx, interrupt := context.WithCancel(a.t.Context())
			defer interrupt()
			a.aws.After = func(call awstest.Call) error {
				if call.Operation == operation {
					interrupt()
				}
				return nil
			}
			a.runTogether(ctx, 1, generated)
			if !a.ok(generated).Get("key.private_key").Exists() {
				a.t.Errorf("an interruption during %s lost the key", operation)
			}
		})
	}
}

func TestTwoRunsChangeTheTypeAtOnce(t *testing.T) {
	inAccount(t, func(a *account) {
		a.ok(generated)
		task := generated.With(args{"key_type": "ed25519", "force": true})
		slow, err := Module.Plan(awsx.WithConfig(a.t.Context(), a.aws.Config()), params{Name: "deploy", Type: "ed25519", Force: new(true)})
		if err != nil {
			a.t.Fatal(err)
		}
		a.keys.Lag = 3 * time.Second
		delivered := a.ok(task).Get("key.id").Str
		err = slow.Steps[0].Do(a.t.Context())
		if !errors.Is(err, ansiblemod.ErrPlanAgain) || *a.keys.Pairs[0].KeyPairId != delivered {
			a.t.Errorf("the slower run replaced the delivered pair (%v)", err)
		}
	})
}

func TestACallerWhoMayDeleteNothingGetsTheKey(t *testing.T) {
	inAccount(t, func(a *account) {
		a.aws.Before = func(call awstest.Call) error {
			if strings.HasPrefix(call.Operation, "Delete") {
				return awstest.Denied
			}
			return nil
		}
		if !a.ok(generated).Get("key.private_key").Exists() {
			a.t.Error("the key was not delivered")
		}
		a.aws.Before = nil
		a.unchanged(generated, "")
	})
}

// The tag is removed, so the next run takes the pair for delivered. But no reply arrives from then on.
func TestAnOutageAfterTheKeyIsSavedDoesNotLoseIt(t *testing.T) {
	inAccount(t, func(a *account) {
		a.aws.After = func(call awstest.Call) error {
			if call.Operation != "DeleteTags" {
				return nil
			}
			a.aws.Before = func(awstest.Call) error { return awstest.LostReply }
			return awstest.LostReply
		}
		folder := t.TempDir()
		file := filepath.Join(folder, "key")
		ansiblemodtest.Fails(a.t, a.module, generated.With(args{"file_name": file}), file+".new-")
		if got := contents(t, folder); !slices.Equal(got, []string{a.keys.PrivateKeys[*a.keys.Pairs[0].KeyPairId]}) {
			a.t.Errorf("the folder holds %q", got)
		}
	})
}
