package iamservercertificate

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// load returns the blocks of an option that is PEM text or the path of a file.
func load(option, value string) ([]*pem.Block, error) {
	if strings.Contains(value, "-----BEGIN") {
		return decode(value), nil
	}
	content, err := os.ReadFile(strings.TrimSpace(value))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		// The value stays out of the message, since it may be a damaged key.
		return nil, fmt.Errorf("%s is neither PEM text nor a readable file: %w", option, failure.Err)
	}
	return decode(string(content)), err
}

// decode takes PEM text however it is indented, and whatever ends its lines.
func decode(text string) []*pem.Block {
	var rest []byte
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		rest = append(rest, strings.TrimSpace(line)+"\n"...)
	}
	var blocks []*pem.Block
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return blocks
		}
		blocks = append(blocks, block)
	}
}

// certificates is a list of certificates, each in DER.
type certificates [][]byte

func certificatesIn(blocks []*pem.Block) certificates {
	var found certificates
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			found = append(found, block.Bytes)
		}
	}
	return found
}

func (c certificates) equal(other certificates) bool { return slices.EqualFunc(c, other, bytes.Equal) }

// sameLeaf compares only the first certificates, since IAM splits a chain off the body.
func (c certificates) sameLeaf(other certificates) bool {
	return len(c) > 0 && len(other) > 0 && bytes.Equal(c[0], other[0])
}

// text returns nil for no certificates.
func (c certificates) text() *string {
	if len(c) == 0 {
		return nil
	}
	var text []byte
	for _, der := range c {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	return new(string(text))
}

// loadCertificates returns nil for an option that is not given.
func loadCertificates(option, value string) (certificates, error) {
	if value == "" {
		return nil, nil
	}
	blocks, err := load(option, value)
	found := certificatesIn(blocks)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds no whole certificate in PEM format", option)
	}
	return found, err
}

func loadKey(value string) (string, error) {
	blocks, err := load("key", value)
	if err != nil {
		return "", err
	}
	for _, block := range blocks {
		if block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "" {
			return "", errors.New("key is encrypted, and IAM takes only a key without a passphrase")
		}
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			return string(pem.EncodeToMemory(block)), nil
		}
	}
	return "", errors.New("key holds no whole private key in PEM format")
}
