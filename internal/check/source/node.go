// Package source reads YAML, JSON and key=value text as Ansible does, and keeps each value's line.
package source

import (
	"slices"
	"strings"
)

// Kind is the shape of a [Node].
type Kind int

const (
	Scalar Kind = iota
	List
	Map
	// Vault is a value that ansible-vault has encrypted.
	Vault
)

// Node is a value in a file. Aliases and merge keys are resolved, so one node may be in several places.
// The methods take a nil node for a missing value.
type Node struct {
	Kind Kind
	Line int
	// Value is a scalar's: nil, a bool, a string or a json.Number.
	Value any
	// Unsafe marks text that Ansible never takes for a template.
	Unsafe bool
	Items  []*Node
	Fields []Field
	// Repeated holds the keys that a map has more than once. The last value counts.
	Repeated []Field
}

// Field is a key of a map, with the key's line.
type Field struct {
	Key   string
	Line  int
	Value *Node
}

// Is reports whether the node is there and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsNull reports whether the node is missing or null.
func (n *Node) IsNull() bool { return n == nil || n.Kind == Scalar && n.Value == nil }

// Text returns a string's value, or "".
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	text, _ := n.Value.(string)
	return text
}

// Entries returns a map's fields, in order.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Get returns the value of the first of the keys that a map has, or nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		for _, field := range n.Entries() {
			if field.Key == key {
				return field.Value
			}
		}
	}
	return nil
}

// AsList returns a list's items. Like most of Ansible's keywords, it takes a single value for a list of one.
func (n *Node) AsList() []*Node {
	switch {
	case n.IsNull():
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Texts returns the strings among the items of AsList.
func (n *Node) Texts() (texts []string) {
	for _, item := range n.AsList() {
		if item.Text() != "" {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

// Merge returns the fields of all the lists. Of those with the same key, the last counts.
func Merge(lists ...[]Field) []Field {
	var merged []Field
	position := map[string]int{}
	for _, field := range slices.Concat(lists...) {
		if i, ok := position[field.Key]; ok {
			merged[i] = field
			continue
		}
		position[field.Key] = len(merged)
		merged = append(merged, field)
	}
	return merged
}

// IsTemplate reports whether Jinja would change the text.
func IsTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}
