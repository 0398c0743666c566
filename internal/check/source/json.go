package source

import (
	"bytes"
	"encoding/json"
)

// jsonReader reads valid JSON. Ansible tries that before YAML, which refuses some of its tabs and escapes.
type jsonReader struct {
	text    []byte
	decoder *json.Decoder
	// line is that of offset, up to which the text has been read.
	line, offset int
}

func parseJSON(text []byte) (*Node, error) {
	r := jsonReader{text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.decoder.UseNumber()
	return r.node()
}

func (r *jsonReader) node() (*Node, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, err
	}
	end := int(r.decoder.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end

	node := &Node{Line: r.line}
	if _, opens := token.(json.Delim); !opens {
		node.Value = token
		return node, nil
	}
	var children []*Node
	for r.decoder.More() {
		child, err := r.node()
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	if token == json.Delim('[') {
		node.Kind = List
		node.Items = children
	} else {
		node.Kind = Map
		node.Fields = pairUp(children)
	}
	_, err = r.decoder.Token() // the closing bracket
	return node, err
}

// pairUp makes fields of keys and values that alternate.
func pairUp(nodes []*Node) []Field {
	var fields []Field
	for i := 0; i < len(nodes); i += 2 {
		fields = append(fields, Field{Key: nodes[i].Text(), Line: nodes[i].Line, Value: nodes[i+1]})
	}
	return Merge(fields)
}
