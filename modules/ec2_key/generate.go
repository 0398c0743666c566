package ec2key

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// undeliveredTag is on a generated pair from its creation until the run holds its private key, and
// no key is handed over while it is there. So a pair that keeps it opens nothing, and can be replaced.
// Its value is random, which tells a run's own pair from that of another run.
const undeliveredTag = "ansiblego:private-key-undelivered"

// errTryAgain says that a pair was made, could not be delivered, and has been deleted.
var errTryAgain = errors.New("the private key could not be delivered, so the new pair was deleted")

// generator has AWS generate one pair, and delivers its private key.
type generator struct {
	keeper keeper
	want   *state
	// file is nil if the key goes into the result.
	file *keyFile
	// savedID is the pair whose private key is in file.
	savedID string
	// mark is the value for undeliveredTag. It is empty if the pair cannot have the tag.
	mark string
	// deleted holds the ids of pairs that a lagging read may still show.
	deleted map[string]bool
	// interruption returns why the task was stopped, or nil. The calls themselves go on regardless.
	interruption func() error
}

// generate fills in want. The pair old, if there is one, makes way.
func (k keeper) generate(ctx context.Context, old, want *state) (err error) {
	g := &generator{keeper: k, want: want, mark: rand.Text(), deleted: map[string]bool{}}
	g.interruption = func() error { return context.Cause(ctx) }
	if resource.CheckTagCount("tags", g.tags()) != nil {
		g.mark = ""
	}
	if k.options.File != nil {
		g.file, err = reserveFile(string(*k.options.File))
		if err != nil {
			return fmt.Errorf("file_name cannot be written: %w", err)
		}
		defer g.file.discard()
	}
	if old == nil {
		err = g.run(context.WithoutCancel(ctx)) // an interruption must not lose the private key
	} else {
		g.deleted[old.id] = true
		trial := g.input(want.tags)
		trial.DryRun = new(true)
		_, answer := k.client.CreateKeyPair(ctx, trial)
		err = k.replace(ctx, old, answer, g.run)
	}
	if err != nil || g.file == nil {
		return err
	}
	return g.file.install(ctx)
}

func (g *generator) tags() map[string]string {
	tags := maps.Clone(g.want.tags)
	if g.mark != "" {
		tags[undeliveredTag] = g.mark
	}
	return tags
}

func (g *generator) input(tags map[string]string) *ec2.CreateKeyPairInput {
	return &ec2.CreateKeyPairInput{KeyName: &g.keeper.options.Name, KeyType: types.KeyType(g.want.keyType), TagSpecifications: tagSpecifications(tags)}
}

func (g *generator) run(ctx context.Context) (err error) {
	for range 3 {
		err = g.attempt(ctx)
		if !errors.Is(err, errTryAgain) {
			break
		}
	}
	return err
}

func (g *generator) attempt(ctx context.Context) error {
	client := g.keeper.client
	out, err := client.CreateKeyPair(ctx, g.input(g.tags()))
	if awsx.IsDenied(err) && g.mark != "" { // the caller may be allowed to create a pair, but not to tag it
		g.mark = ""
		out, err = client.CreateKeyPair(ctx, g.input(g.tags()))
	}
	if awsx.IsCode(err, duplicate) && awsx.IsUncertain(err) {
		return g.afterLostReply(ctx, err)
	}
	if err != nil {
		return awsx.PlanAgainOn(err, duplicate)
	}
	id := aws.ToString(out.KeyPairId)
	privateKey := aws.ToString(out.KeyMaterial)
	if g.file != nil {
		if err := g.file.write(privateKey); err != nil {
			return g.abandon(ctx, id, fmt.Errorf("save the private key: %w", err))
		}
		g.savedID = id
	}
	switch err := g.unmark(ctx, id); {
	case awsx.IsDenied(err):
		if err := g.whenUnmarkingIsDenied(ctx, id, err); err != nil {
			return err
		}
	case err != nil:
		return g.abandon(ctx, id, fmt.Errorf("remove the tag %s: %w", undeliveredTag, err))
	}
	// Nobody may be left to read the result. If the pair cannot be deleted, the result is still the key's best chance.
	if stop := g.interruption(); stop != nil && g.file == nil && g.keeper.deleteByID(ctx, id) == nil {
		return fmt.Errorf("%w, so the new pair was deleted: nobody might have got its private key", stop)
	}
	g.want.id = id
	g.want.fingerprint = aws.ToString(out.KeyFingerprint)
	if g.file == nil {
		g.want.privateKey = privateKey
	}
	return nil
}

func (g *generator) unmark(ctx context.Context, id string) error {
	if g.mark == "" {
		return nil
	}
	isUnseen := func(err error) bool { return awsx.IsCode(err, notFound) }
	return wait.While(ctx, awsx.ReadLag, isUnseen, func(ctx context.Context) error {
		_, err := g.keeper.client.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: new(undeliveredTag)}}})
		return err
	})
}

// whenUnmarkingIsDenied deletes the pair, so that the next attempt makes one without the tag. A caller who
// may not do that either empties the tag, which also counts as delivered. Only then is the result nil.
func (g *generator) whenUnmarkingIsDenied(ctx context.Context, id string, denial error) error {
	g.mark = ""
	err := g.abandon(ctx, id, fmt.Errorf("%w: %w", errTryAgain, denial))
	if g.deleted[id] || !awsx.IsDenied(err) {
		return err
	}
	empty := []types.Tag{{Key: new(undeliveredTag), Value: new("")}}
	if _, refusal := g.keeper.client.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: empty}); refusal != nil {
		return err
	}
	return nil
}

// afterLostReply handles a name that was taken when the call was repeated: by our first attempt, or by another run.
func (g *generator) afterLostReply(ctx context.Context, cause error) error {
	if g.mark == "" {
		return fmt.Errorf("%w. A reply was lost, so nobody may have this pair's private key. "+
			"Unless another run has just made the pair, delete it with state=absent and run again", cause)
	}
	var found *state
	err := awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
		found, err = g.keeper.read(ctx)
		if found == nil || g.deleted[found.id] {
			pending = "the new pair is not listed"
		}
		return pending, err
	})
	if err != nil {
		return errors.Join(cause, err)
	}
	if found.undelivered != g.mark {
		return ansiblemod.PlanAgain(cause)
	}
	return g.abandon(ctx, found.id, errTryAgain)
}

// abandon deletes a pair of ours whose private key nobody will get.
func (g *generator) abandon(ctx context.Context, id string, cause error) error {
	if err := g.keeper.deleteByID(ctx, id); err != nil {
		ansiblemod.Didf(ctx, "create key pair %s", g.keeper.options.Name)
		if g.savedID == id { // if the tag has gone after all, the next run keeps this pair
			g.file.keep = true
			return fmt.Errorf("the new pair could be neither confirmed nor deleted, and its private key is in %s: %w", g.file.staging.Name(), err)
		}
		return fmt.Errorf("nobody has the private key of the new pair, and deleting it failed: %w", err)
	}
	g.deleted[id] = true
	return cause
}
