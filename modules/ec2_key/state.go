package ec2key

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	notFound  = "InvalidKeyPair.NotFound"
	duplicate = "InvalidKeyPair.Duplicate"

	// deliveryTime is how long another run gets to take undeliveredTag off its pair.
	deliveryTime = time.Minute
	// deletionTime is how long a read gets to show that another run has deleted a pair.
	deletionTime = 10 * time.Second
)

// state is a key pair as it is or should be.
type state struct {
	// id and fingerprint are empty until the pair is made.
	id, fingerprint string
	keyType         string
	// public is nil if it is not known.
	public *publicKey
	tags   map[string]string
	// undelivered is the value of undeliveredTag, which tags leaves out.
	undelivered string
	// privateKey is set only by the step that generates the pair, and only without file_name.
	privateKey string
}

// read returns nil when there is no such pair.
func (k keeper) read(ctx context.Context) (*state, error) {
	name := k.options.Name
	if planned, known := plannedPairs.Lookup(ctx, name); known {
		return stateOf(planned), nil
	}
	out, err := k.client.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{KeyNames: []string{name}, IncludePublicKey: new(true)})
	if awsx.IsCode(err, notFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read key pair %s: %w", name, err)
	}
	for _, pair := range out.KeyPairs {
		if aws.ToString(pair.KeyName) == name {
			return stateOf(&pair), nil
		}
	}
	return nil, nil
}

// stateOf returns nil for nil.
func stateOf(pair *types.KeyPairInfo) *state {
	if pair == nil {
		return nil
	}
	s := &state{
		id:          aws.ToString(pair.KeyPairId),
		fingerprint: aws.ToString(pair.KeyFingerprint),
		keyType:     string(pair.KeyType),
		tags:        ec2x.Tags(pair.Tags),
	}
	s.undelivered = s.tags[undeliveredTag]
	delete(s.tags, undeliveredTag)
	if public, err := parsePublicKey(aws.ToString(pair.PublicKey)); err == nil {
		s.public = public
		s.keyType = public.keyType()
	}
	return s
}

// Find waits for a run that is generating the pair just now. So a pair that it returns as undelivered was abandoned.
func (k keeper) Find(ctx context.Context) (*state, error) {
	first, err := k.read(ctx)
	if first == nil || first.undelivered == "" || k.given != nil || k.options.absent() {
		return first, err
	}
	now := first
	err = awsx.Until(ctx, deliveryTime, func(ctx context.Context) (pending string, err error) {
		now, err = k.read(ctx)
		if now != nil && now.undelivered != "" {
			pending = "another run is generating the pair"
		}
		return pending, err
	})
	if _, timedOut := errors.AsType[*wait.TimeoutError](err); timedOut && now != nil && now.id == first.id {
		return now, nil
	}
	return now, err
}

func (k keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if p.absent() {
		return nil, nil
	}
	want := &state{keyType: cmp.Or(p.Type, "rsa"), public: k.given}
	if k.given != nil {
		want.keyType = k.given.keyType()
	}
	if have == nil {
		want.tags = resource.WantTags(nil, p.Tags, p.PurgeTags)
		return want, nil
	}
	replace, err := k.replaces(ctx, have)
	if err != nil {
		return nil, err
	}
	if !replace {
		want = new(*have)
	}
	want.tags = resource.WantTags(have.tags, p.Tags, p.PurgeTags)
	return want, resource.CheckTagCount("tags", want.tags)
}

// replaces decides whether the pair gives way to a new one, and tells the user.
func (k keeper) replaces(ctx context.Context, have *state) (bool, error) {
	p := k.options
	if k.given != nil {
		switch {
		case p.Force != nil && !*p.Force, have.public.fingerprint() == k.given.fingerprint():
			return false, nil
		case have.public == nil:
			return false, fmt.Errorf("AWS gave no readable public key for %s, so it can be neither compared nor put back; to replace it, delete it first", p.Name)
		}
		ansiblemod.Warnf(ctx, "The key pair %s is replaced: %s gives way to %s. Running instances keep the old key.",
			p.Name, have.public.fingerprint(), k.given.fingerprint())
		return true, nil
	}
	otherType := p.Type != "" && p.Type != have.keyType
	switch {
	case have.undelivered != "":
		ansiblemod.Warnf(ctx, "The key pair %s is generated anew: the run that made it ended before it delivered the private key.", p.Name)
		return true, nil
	case otherType && aws.ToBool(p.Force):
		ansiblemod.Warnf(ctx, "The %s key pair %s is replaced by one of type %s. Running instances keep the old key.", have.keyType, p.Name, p.Type)
		return true, nil
	case otherType:
		ansiblemod.Warnf(ctx, "The key pair %s stays of type %s. To replace it by one of type %s, set force=true.", p.Name, have.keyType, p.Type)
	case aws.ToBool(p.Force) && p.Type == "":
		ansiblemod.Warnf(ctx, "The key pair %s is kept: force needs key_material or another key_type. For a new key, delete the pair first.", p.Name)
	}
	if p.File != nil {
		warnIfMissing(ctx, string(*p.File))
	}
	return false, nil
}

func (keeper) Pending(_, want, now *state) string {
	switch {
	case want == nil && now != nil:
		return "the key pair is still listed"
	case want == nil:
		return ""
	case now == nil || now.public.fingerprint() != want.public.fingerprint():
		return "the new key is not listed"
	case !maps.Equal(now.tags, want.tags):
		return "the key pair has other tags"
	}
	return ""
}
