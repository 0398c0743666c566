package ec2key

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k keeper) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	name := k.options.Name
	switch {
	case want == nil && have == nil:
	case want == nil:
		steps.Add(k.delete, "delete key pair %s", name)
	case want.id != "":
		ec2x.PlanTags(steps, k.client, "key pair "+name, have.tags, want.tags, have.id)
	case k.given == nil:
		// Nothing may fail after this step, or the private key would be lost with the result.
		steps.ReadBack.Skip = true
		steps.Add(func(ctx context.Context) error { return k.generate(ctx, have, want) }, "generate key pair %s", name)
	case have == nil:
		steps.Add(func(ctx context.Context) error { return k.importKey(ctx, want) }, "import key pair %s", name)
	default:
		steps.Add(func(ctx context.Context) error { return k.replaceByImport(ctx, have, want) }, "replace key pair %s", name)
	}
	return nil
}

func (k keeper) delete(ctx context.Context) error {
	_, err := k.client.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyName: &k.options.Name})
	return awsx.Ignore(err, notFound)
}

// deleteByID cannot hit a pair that another run has since made and delivered.
func (k keeper) deleteByID(ctx context.Context, id string) error {
	_, err := k.client.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyPairId: &id})
	return awsx.Ignore(err, notFound)
}

// deleteOld deletes a pair that is being replaced. It goes by id if the name may by now be that of another run's generated pair.
func (k keeper) deleteOld(ctx context.Context, old *state) error {
	if old.undelivered != "" {
		return k.deleteByID(ctx, old.id)
	}
	if k.given != nil {
		return k.delete(ctx)
	}
	out, err := k.client.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyPairId: &old.id})
	if err != nil || out.KeyPairId != nil {
		return awsx.Ignore(err, notFound)
	}
	// The reply names no pair. Either another run was quicker, or the service deletes only by name, as moto does.
	err = awsx.Until(ctx, deletionTime, func(ctx context.Context) (string, error) {
		now, err := k.read(ctx)
		if now != nil && now.id == old.id {
			return "the old pair is still listed", nil
		}
		return "", err
	})
	if _, stillListed := errors.AsType[*wait.TimeoutError](err); stillListed {
		return k.delete(ctx)
	}
	return err
}

func tagSpecifications(tags map[string]string) []types.TagSpecification {
	own := maps.Clone(tags)
	maps.DeleteFunc(own, func(name, _ string) bool { return resource.IsReservedTag(name) })
	return ec2x.TagSpecifications(own, types.ResourceTypeKeyPair)
}

func (k keeper) importInput(s *state) *ec2.ImportKeyPairInput {
	return &ec2.ImportKeyPairInput{KeyName: &k.options.Name, PublicKeyMaterial: []byte(s.public.String()), TagSpecifications: tagSpecifications(s.tags)}
}

// importKey fills in the id and the fingerprint of s, unless the reply is lost.
func (k keeper) importKey(ctx context.Context, s *state) error {
	out, err := k.client.ImportKeyPair(ctx, k.importInput(s))
	if err != nil {
		return awsx.PlanAgainOn(err, duplicate)
	}
	s.id = aws.ToString(out.KeyPairId)
	s.fingerprint = aws.ToString(out.KeyFingerprint)
	return nil
}

func (k keeper) replaceByImport(ctx context.Context, have, want *state) error {
	trial := k.importInput(want)
	trial.DryRun = new(true)
	_, err := k.client.ImportKeyPair(ctx, trial)
	return k.replace(ctx, have, err, func(ctx context.Context) error { return k.importKey(ctx, want) })
}

// replace deletes the old pair and makes the new one, given the answer to a dry run of that.
// The dry run matters because a caller who may not make a pair could not put the old one back.
func (k keeper) replace(ctx context.Context, old *state, dryRun error, makeNew func(context.Context) error) error {
	if err := awsx.Ignore(dryRun, "DryRunOperation", duplicate); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // an interruption must not leave the name without a key
	err := k.deleteOld(ctx, old)
	if err != nil && !awsx.IsUncertain(err) {
		return err
	}
	if err == nil {
		ansiblemod.Didf(ctx, "delete the old key pair %s", k.options.Name)
		err = makeNew(ctx)
	}
	if err == nil || errors.Is(err, ansiblemod.ErrPlanAgain) || old.undelivered != "" || old.public == nil {
		return err
	}
	if _, lost := k.client.ImportKeyPair(ctx, k.importInput(old)); lost != nil {
		return fmt.Errorf("%w. Putting the old key back failed too (%s). It was: %s", err, lost.Error(), old.public)
	}
	return fmt.Errorf("%w. The old key was put back", err)
}
