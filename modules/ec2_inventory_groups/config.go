package ec2inventorygroups

import (
	"errors"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// readConfig turns the inventory's YAML file into a module's arguments.
func readConfig(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err) // the caller names the file
	}
	defer file.Close()
	options := map[string]any{}
	decoder := yaml.NewDecoder(io.LimitReader(file, ansiblemod.MaxArgsSize))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return string(ansiblemod.Marshal(options)), nil
		}
		if err != nil {
			return "", err
		}
		top := document.Content[0]
		if top.Tag == "!!null" { // an empty document, as after a closing ---
			continue
		}
		if top.Kind != yaml.MappingNode || len(options) > 0 {
			return "", errors.New("it must hold one dictionary of options, such as filters and groups")
		}
		keepText(&document)
		if err := document.Decode(&options); err != nil {
			return "", err
		}
	}
}

// keepText leaves numbers, dates and keys as they were typed: the tag 1.10 is not 1.1, nor is 010 eight.
func keepText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		isNumberOrDate := child.Tag == "!!int" || child.Tag == "!!float" || child.Tag == "!!timestamp"
		if child.Kind == yaml.ScalarNode && (isKey || isNumberOrDate) {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}
