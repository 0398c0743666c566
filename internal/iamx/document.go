// Package iamx is what the IAM modules share: policy documents, and reading and showing roles.
package iamx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Document is a policy document.
type Document struct {
	// JSON is the document as written, without the white space.
	JSON json.RawMessage
	tree map[string]any
}

// Parse reads a document that a user wrote.
func Parse(text string) (Document, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.TrimSpace(text) == "" {
		return Document{}, errors.New("it is empty")
	}
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
		}
		return Document{}, fmt.Errorf("it is not JSON: %w", err)
	}
	var d Document
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&d.tree) != nil || d.tree == nil {
		return Document{}, errors.New("it is not a JSON object (to_json on text that is JSON already gives a string)")
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, raw)
	d.JSON = compact.Bytes()
	return d, err
}

// Decode reads a document as IAM sends it: percent-encoded, where + is no space.
func Decode(text string) (Document, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") { // emulators leave some as they are
		var err error
		if text, err = url.PathUnescape(text); err != nil {
			return Document{}, err
		}
	}
	return Parse(text)
}

// Text is the document as the API takes it.
func (d Document) Text() *string { return new(string(d.JSON)) }

// Equal reports whether two documents mean the same, however they are written.
func (d Document) Equal(other Document) bool { return d.meaning() == other.meaning() }

// meaning is the canonical text. A document with no Version has IAM's default.
func (d Document) meaning() string {
	tree := map[string]any{"Version": "2008-10-17"}
	maps.Copy(tree, d.tree)
	return canonical(tree, top)
}

// place is where in a document a value lies. Only principals have a second
// spelling: in a resource or a condition, an account differs from its root's ARN.
type place int

const (
	elsewhere place = iota
	top
	statement
	principal
	awsPrincipal
)

// canonical writes v so that equal meanings give equal texts.
func canonical(v any, at place) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case map[string]any:
		members := make([]string, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			members = append(members, strconv.Quote(key)+":"+canonical(v[key], at.under(key)))
		}
		return "{" + strings.Join(members, ",") + "}"
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = canonical(item, at)
		}
		slices.Sort(items)
		items = slices.Compact(items)
		if len(items) == 1 {
			return items[0]
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	text := fmt.Sprint(v)
	switch {
	case at == principal && text == "*":
		return `{"AWS":"*"}`
	case at == awsPrincipal:
		text = account(text)
	}
	return strconv.Quote(text)
}

// under returns the place of the value that a key at p has.
func (p place) under(key string) place {
	switch {
	case p == top && key == "Statement":
		return statement
	case p == statement && (key == "Principal" || key == "NotPrincipal"):
		return principal
	case p == principal && key == "AWS":
		return awsPrincipal
	}
	return elsewhere
}

// account shortens arn:aws:iam::N:root to N. IAM stores the one when given the other.
func account(principal string) string {
	parsed, err := arn.Parse(principal)
	if err != nil || parsed.Service != "iam" || parsed.Region != "" || parsed.Resource != "root" {
		return principal
	}
	if parsed.AccountID == "" || strings.Trim(parsed.AccountID, "0123456789") != "" {
		return principal
	}
	return parsed.AccountID
}

// snakeCased converts the keys, as Ansible 2.x did to every part of a result.
func snakeCased(v any) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[ansiblemod.SnakeCase(key)] = snakeCased(item)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = snakeCased(item)
		}
		return out
	}
	return v
}
