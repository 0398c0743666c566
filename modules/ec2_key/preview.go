package ec2key

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// plannedPairs are the key pairs that check mode carries to later tasks.
const plannedPairs preview.Kind[*types.KeyPairInfo] = "key-pair"

func (k keeper) Subjects(s *state) []preview.Subject {
	return []preview.Subject{plannedPairs.Named(k.options.Name).WithID(&cmp.Or(s, &state{}).id)}
}

func (k keeper) Pretend(ctx context.Context, _, want *state) error {
	if want.id == "" {
		want.id = *plannedPairs.Placeholder(k.options.Name)
		want.fingerprint = want.id
	}
	pair := types.KeyPairInfo{
		KeyName:        &k.options.Name,
		KeyPairId:      &want.id,
		KeyFingerprint: &want.fingerprint,
		KeyType:        types.KeyType(want.keyType),
		Tags:           ec2x.TagList(want.tags),
	}
	if want.public != nil {
		pair.PublicKey = new(want.public.String())
	}
	preview.Keep(ctx, k.Subjects(want)[0], &pair)
	return nil
}
