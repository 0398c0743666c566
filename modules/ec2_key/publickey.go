package ec2key

import (
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math/big"
	"strings"
)

const (
	rsaAlgorithm     = "ssh-rsa"
	ed25519Algorithm = "ssh-ed25519"
)

// publicKey is a key in the wire format of SSH (RFC 4253), so that two can be compared.
type publicKey struct {
	algorithm string
	blob      []byte
	comment   string
}

// parsePublicKey reads the formats that EC2 imports: OpenSSH's, RFC 4716's, and DER in base64 or PEM.
// Its errors never quote the text, which may be a secret.
func parsePublicKey(text string) (*publicKey, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if strings.Contains(text, "PRIVATE KEY") || strings.HasPrefix(text, "PuTTY-User-Key-File") {
		return nil, errors.New("this is a private key; give the public one, which ssh-keygen -y prints")
	}
	words := strings.Fields(text)
	if len(words) >= 2 && (words[0] == rsaAlgorithm || words[0] == ed25519Algorithm) {
		if strings.Contains(text, "\n") {
			return nil, errors.New("it has several lines, and a key pair holds one key on one line")
		}
		return decodePublicKey(words[1], strings.Join(words[2:], " "))
	}
	return decodePublicKey(withoutArmor(text), "")
}

// withoutArmor drops the BEGIN and END lines, and headers such as "Comment: ...", which a backslash may continue.
func withoutArmor(text string) string {
	var body strings.Builder
	continued := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !continued && !strings.HasPrefix(line, "----") && !strings.Contains(line, ":") {
			body.WriteString(line)
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return body.String()
}

func decodePublicKey(encoded, comment string) (*publicKey, error) {
	blob, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		if parsed, notDER := x509.ParsePKIXPublicKey(blob); notDER == nil {
			blob = wireFormat(parsed)
		}
		fields := splitFields(blob)
		isRSA := len(fields) == 3 && fields[0] == rsaAlgorithm
		isED25519 := len(fields) == 2 && fields[0] == ed25519Algorithm && len(fields[1]) == ed25519.PublicKeySize
		if isRSA || isED25519 {
			return &publicKey{algorithm: fields[0], blob: blob, comment: comment}, nil
		}
	}
	return nil, errors.New("this is not the whole text of an RSA or ED25519 public key, such as lookup('file', 'id_ed25519.pub') gives")
}

// splitFields splits a blob into fields that each start with their length. It returns nil if one is cut short.
func splitFields(blob []byte) []string {
	var fields []string
	for len(blob) > 0 {
		if len(blob) < 4 || uint64(binary.BigEndian.Uint32(blob)) > uint64(len(blob)-4) {
			return nil
		}
		end := 4 + binary.BigEndian.Uint32(blob)
		fields = append(fields, string(blob[4:end]))
		blob = blob[end:]
	}
	return fields
}

func wireFormat(key any) []byte {
	var fields [][]byte
	switch key := key.(type) {
	case *rsa.PublicKey:
		fields = [][]byte{[]byte(rsaAlgorithm), signedBytes(big.NewInt(int64(key.E))), signedBytes(key.N)}
	case ed25519.PublicKey:
		fields = [][]byte{[]byte(ed25519Algorithm), key}
	}
	var blob []byte
	for _, field := range fields {
		blob = binary.BigEndian.AppendUint32(blob, uint32(len(field)))
		blob = append(blob, field...)
	}
	return blob
}

// signedBytes leaves room for a sign bit, as SSH's integers do.
func signedBytes(n *big.Int) []byte { return n.FillBytes(make([]byte, n.BitLen()/8+1)) }

// String gives the key as a line of authorized_keys.
func (k *publicKey) String() string {
	return strings.TrimSpace(k.algorithm + " " + base64.StdEncoding.EncodeToString(k.blob) + " " + k.comment)
}

// keyType is EC2's name for the algorithm.
func (k *publicKey) keyType() string { return strings.TrimPrefix(k.algorithm, "ssh-") }

// fingerprint is the one that ssh-keygen -l prints. EC2's own depends on how a pair was made.
func (k *publicKey) fingerprint() string {
	if k == nil {
		return ""
	}
	sum := sha256.Sum256(k.blob)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}
