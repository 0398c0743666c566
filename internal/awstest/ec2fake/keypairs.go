package ec2fake

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// KeyPairs is EC2's key pairs, after the SDK's comments on their operations. The keys
// that it generates have the right form and random content. Every fingerprint is a SHA-256 digest.
type KeyPairs struct {
	Pairs []types.KeyPairInfo
	// PrivateKeys has each private key that was generated, by the pair's id. AWS keeps none.
	PrivateKeys map[string]string
	// Lag is how long a write takes to show in DescribeKeyPairs.
	Lag time.Duration

	account *awstest.Account
	history pastReads[[]types.KeyPairInfo]
}

// KeyPairsOf returns the account's key pairs, which it adds on first use.
func KeyPairsOf(a *awstest.Account) *KeyPairs {
	return awstest.Service(a, func() *KeyPairs {
		k := &KeyPairs{account: a, PrivateKeys: map[string]string{}}
		Of(a).JoinTags(Taggable{
			Type: types.ResourceTypeKeyPair, Prefix: "key-", NotFound: "InvalidKeyPair.NotFound",
			Tags:        TagsIn(&k.Pairs, func(p *types.KeyPairInfo) (*string, *[]types.Tag) { return p.KeyPairId, &p.Tags }),
			BeforeWrite: k.BeforeWrite,
		})
		return k
	})
}

// BeforeWrite keeps the pairs for the reads that lag.
func (k *KeyPairs) BeforeWrite() { k.history.keep(k.Pairs, k.Lag) }

func (k *KeyPairs) DescribeKeyPairs(in *ec2.DescribeKeyPairsInput) (*ec2.DescribeKeyPairsOutput, error) {
	byName := kind[types.KeyPairInfo]{"KeyName", "InvalidKeyPair.NotFound", map[string]string{"key-name": "KeyName"}}
	found, err := byName.search(k.history.visible(k.Pairs), in.KeyNames, in.Filters)
	for i := range found {
		if !aws.ToBool(in.IncludePublicKey) {
			found[i].PublicKey = nil
		}
	}
	return &ec2.DescribeKeyPairsOutput{KeyPairs: found}, err
}

// add stores a pair. Its public key is listed with the pair's name as the comment.
func (k *KeyPairs) add(name, algorithm string, blob []byte, specifications []types.TagSpecification, dryRun *bool) (*types.KeyPairInfo, error) {
	if aws.ToBool(dryRun) {
		return nil, awstest.Refusal("DryRunOperation", "Request would have succeeded, but DryRun flag is set.")
	}
	if slices.ContainsFunc(k.Pairs, func(p types.KeyPairInfo) bool { return *p.KeyName == name }) {
		return nil, awstest.Refusal("InvalidKeyPair.Duplicate", "The keypair already exists")
	}
	tags, err := SpecifiedTags(specifications, types.ResourceTypeKeyPair)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(blob)
	pair := types.KeyPairInfo{
		KeyName:        &name,
		KeyPairId:      new(k.account.NextID("key")),
		KeyType:        types.KeyType(strings.TrimPrefix(algorithm, "ssh-")),
		KeyFingerprint: new(base64.StdEncoding.EncodeToString(digest[:])),
		PublicKey:      new(algorithm + " " + base64.StdEncoding.EncodeToString(blob) + " " + name + "\n"),
		Tags:           tags,
	}
	k.Pairs = append(k.Pairs, pair)
	return &pair, nil
}

// ImportKeyPair takes OpenSSH's format only.
func (k *KeyPairs) ImportKeyPair(in *ec2.ImportKeyPairInput) (*ec2.ImportKeyPairOutput, error) {
	words := append(strings.Fields(string(in.PublicKeyMaterial)), "", "")
	blob, err := base64.StdEncoding.DecodeString(words[1])
	if err != nil || words[0] != "ssh-rsa" && words[0] != "ssh-ed25519" {
		return nil, awstest.Refusal("InvalidKey.Format", "Key is not in valid OpenSSH public key format")
	}
	pair, err := k.add(*in.KeyName, words[0], blob, in.TagSpecifications, in.DryRun)
	if err != nil {
		return nil, err
	}
	return &ec2.ImportKeyPairOutput{KeyName: pair.KeyName, KeyPairId: pair.KeyPairId, KeyFingerprint: pair.KeyFingerprint}, nil
}

func (k *KeyPairs) CreateKeyPair(in *ec2.CreateKeyPairInput) (*ec2.CreateKeyPairOutput, error) {
	random := (rand.Text() + rand.Text())[:32]
	fields := []string{"ssh-rsa", "\x01\x00\x01", random}
	if in.KeyType == types.KeyTypeEd25519 {
		fields = []string{"ssh-ed25519", random}
	}
	var blob []byte
	for _, field := range fields {
		blob = append(binary.BigEndian.AppendUint32(blob, uint32(len(field))), field...)
	}
	pair, err := k.add(*in.KeyName, fields[0], blob, in.TagSpecifications, in.DryRun)
	if err != nil {
		return nil, err
	}
	private := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: []byte(rand.Text())}))
	k.PrivateKeys[*pair.KeyPairId] = private
	return &ec2.CreateKeyPairOutput{KeyName: pair.KeyName, KeyPairId: pair.KeyPairId, KeyFingerprint: pair.KeyFingerprint, KeyMaterial: &private}, nil
}

// DeleteKeyPair succeeds for a name that does not exist.
func (k *KeyPairs) DeleteKeyPair(in *ec2.DeleteKeyPairInput) (*ec2.DeleteKeyPairOutput, error) {
	out := &ec2.DeleteKeyPairOutput{Return: new(true)}
	i := slices.IndexFunc(k.Pairs, func(p types.KeyPairInfo) bool {
		return *p.KeyName == aws.ToString(in.KeyName) || *p.KeyPairId == aws.ToString(in.KeyPairId)
	})
	if i >= 0 {
		out.KeyPairId = k.Pairs[i].KeyPairId
		k.Pairs = slices.Delete(k.Pairs, i, i+1)
	}
	return out, nil
}
