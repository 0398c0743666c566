package source

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// maxAliased limits how many values a file's aliases may stand for. A few lines of aliases to aliases can make billions.
const maxAliased = 1_000_000

// converter turns the YAML library's nodes into ours.
type converter struct {
	anchors map[*yaml.Node]anchor
	// values counts what has been converted, as if each alias were a copy. aliased is the aliases' share.
	values, aliased int
	// unsafe is set inside a value that has the tag !unsafe.
	unsafe bool
}

type anchor struct {
	node   *Node
	values int
}

func convert(root *yaml.Node) (*Node, error) {
	c := converter{anchors: map[*yaml.Node]anchor{}}
	return c.node(root)
}

func (c *converter) node(from *yaml.Node) (node *Node, err error) {
	if from.Kind == yaml.AliasNode {
		return c.alias(from)
	}
	if from.Tag == "!unsafe" && !c.unsafe {
		c.unsafe = true
		defer func() { c.unsafe = false }()
	}
	before := c.values
	c.values += 1 + len(from.Value)/64 // long text counts as several values
	node = &Node{Line: from.Line}
	switch {
	case from.Kind == yaml.SequenceNode:
		err = c.fillList(node, from)
	case from.Kind == yaml.MappingNode:
		err = c.fillMap(node, from)
	case from.Tag == "!vault" || from.Tag == "!vault-encrypted":
		node.Kind = Vault
	default:
		node.Value = scalarValue(from)
		node.Unsafe = c.unsafe
	}
	if from.Anchor != "" {
		c.anchors[from] = anchor{node, c.values - before}
	}
	return node, err
}

func (c *converter) alias(from *yaml.Node) (*Node, error) {
	target, done := c.anchors[from.Alias]
	if !done {
		return nil, lineError{from.Line, fmt.Sprintf("not checked: the alias *%s is inside its own anchor", from.Value)}
	}
	c.values += target.values
	c.aliased += target.values
	if c.aliased > maxAliased {
		return nil, lineError{from.Line, "not checked: its aliases expand to more than a million values"}
	}
	return target.node, nil
}

func (c *converter) fillList(node *Node, from *yaml.Node) error {
	node.Kind = List
	for _, content := range from.Content {
		item, err := c.node(content)
		if err != nil {
			return err
		}
		node.Items = append(node.Items, item)
	}
	return nil
}

func (c *converter) fillMap(node *Node, from *yaml.Node) error {
	node.Kind = Map
	var merged, own []Field
	seen := map[string]bool{}
	for pair := range slices.Chunk(from.Content, 2) {
		key, err := c.node(pair[0])
		if err != nil {
			return err
		}
		value, err := c.node(pair[1])
		if err != nil {
			return err
		}
		if key.Is(Map) { // name: {{ x }} is a map whose key is a map
			return lineError{key.Line, "not valid YAML: a value that starts with {{ needs quotes around it"}
		}
		if pair[0].Tag == "!!merge" {
			// In <<: [*a, *b], the keys of a win.
			for _, other := range slices.Backward(value.AsList()) {
				merged = append(merged, other.Fields...)
			}
			continue
		}
		field := Field{Key: fmt.Sprint(key.Value), Line: pair[0].Line, Value: value}
		if seen[field.Key] {
			node.Repeated = append(node.Repeated, field)
		}
		seen[field.Key] = true
		own = append(own, field)
	}
	node.Fields = own
	if len(merged) > 0 || len(node.Repeated) > 0 {
		node.Fields = Merge(merged, own)
	}
	return nil
}
