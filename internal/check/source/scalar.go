package source

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Ansible reads YAML 1.1, where yes is true, 0755 is 493, 1:30 is 90 and 1e3 is text. The YAML library reads 1.2.
var (
	integerPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	})
	floatPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$`)
	})
)

// scalarValue returns a scalar as Ansible reads it. A date stays text, which is how it reaches a module.
func scalarValue(node *yaml.Node) any {
	text := node.Value
	isText := node.Style != 0 // quoted, or a block
	if node.Style&yaml.TaggedStyle != 0 {
		isText = node.Tag == "!!str" || !strings.HasPrefix(node.Tag, "!!")
	}
	if isText {
		return text
	}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	}
	switch {
	case !strings.Contains("0123456789+-.", text[:1]):
		return text
	case integerPattern().MatchString(text):
		return integer(text)
	case floatPattern().MatchString(text):
		return float(text)
	}
	return text
}

// integer returns the number, or the text if it is too large.
func integer(text string) any {
	digits, negative := strings.CutPrefix(strings.ReplaceAll(text, "_", ""), "-")
	first, sixtieths, _ := strings.Cut(digits, ":")
	value, err := strconv.ParseInt(first, 0, 64)
	if err != nil {
		return text
	}
	for part := range strings.SplitSeq(sixtieths, ":") {
		if number, err := strconv.ParseInt(part, 10, 64); err == nil {
			value = value*60 + number
		}
	}
	if negative {
		value = -value
	}
	return json.Number(strconv.FormatInt(value, 10))
}

// float returns the number, written so that it stays a float, or the text if it is too large.
func float(text string) any {
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil {
		return text
	}
	written := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(written, ".") {
		written += ".0"
	}
	return json.Number(written)
}
