// Package launchconfig lets a launch template stand in for a launch
// configuration, which newer AWS accounts cannot create.
package launchconfig

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
)

// These are stored in users' accounts. A change needs a new version in the
// prefix, and code that still finds the templates of this one.
const (
	prefix = "ec2_lc.v1."
	// NameTag marks a template as ours, and holds the launch configuration's name.
	NameTag = "ansiblego:launch-configuration"

	// longestName is the lower of the two limits that EC2 has stated.
	longestName = 125
	digestBytes = 12
	suffixSize  = len(".") + 2*digestBytes
)

// TemplateName returns the name of the template that stands in for a launch
// configuration: the prefix, as much of the name as fits with each byte that
// EC2 would refuse written as (XX), and a digest of the whole name.
// So "web 1" gives ec2_lc.v1.web(20)1. and 24 hexadecimal digits.
func TemplateName(name string) string {
	text := prefix
	for _, b := range []byte(name) {
		piece := string(rune(b))
		if !isSafeInName(b) {
			piece = fmt.Sprintf("(%02X)", b)
		}
		if len(text)+len(piece)+suffixSize > longestName {
			break
		}
		text += piece
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s.%x", text, digest[:digestBytes])
}

func isSafeInName(b byte) bool {
	letter := b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
	digit := b >= '0' && b <= '9'
	return letter || digit || strings.IndexByte("-_./", b) >= 0
}

// StandsIn reports whether a template's name has the form that TemplateName gives.
func StandsIn(template string) bool {
	dot := len(template) - suffixSize
	if !strings.HasPrefix(template, prefix) || dot <= len(prefix) {
		return false
	}
	digest := template[dot+1:]
	return template[dot] == '.' && strings.Trim(digest, "0123456789abcdef") == ""
}

// configurationName reverses TemplateName, unless the name was too long to fit.
func configurationName(template string) (name string, ok bool) {
	if !StandsIn(template) {
		return "", false
	}
	escaped := template[len(prefix) : len(template)-suffixSize]
	name, err := url.PathUnescape(strings.NewReplacer("(", "%", ")", "").Replace(escaped))
	return name, err == nil && TemplateName(name) == template
}
