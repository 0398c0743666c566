package ec2inventorygroups

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// configVariable names the file of options. Ansible passes an inventory script nothing but the environment.
const configVariable = "ANSIBLEGO_INVENTORY"

// inventory answers --list or --host NAME, by Ansible's protocol for inventory scripts.
func inventory(ctx context.Context, argv []string, config string, warnings io.Writer) ([]byte, error) {
	listing := len(argv) == 1 && argv[0] == "--list"
	if !listing && (len(argv) != 2 || argv[0] != "--host") {
		return nil, errors.New("as an inventory, it takes --list or --host NAME")
	}
	if config == "" {
		return nil, fmt.Errorf("set %s to a YAML file that holds the module's options (see --help)", configVariable)
	}
	found, err := run(ctx, config, warnings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config, err)
	}
	hostvars := map[string]hostVariables{}
	ungrouped := []string{}
	for _, h := range found.Hosts {
		hostvars[h.Name] = h.literalVariables()
		if h.Groups == nil {
			ungrouped = append(ungrouped, h.Name)
		}
	}
	if !listing {
		if vars, ok := hostvars[argv[1]]; ok {
			return ansiblemod.Marshal(vars), nil
		}
		return []byte("{}"), nil
	}
	list := map[string]any{"_meta": map[string]any{"hostvars": hostvars}, "ungrouped": map[string]any{"hosts": ungrouped}}
	for name, hosts := range found.Groups {
		list[name] = map[string]any{"hosts": hosts}
	}
	return ansiblemod.Marshal(list), nil
}

// run runs the module on the file, so that its options are read exactly as a task's are.
func run(ctx context.Context, config string, warnings io.Writer) (found *result, err error) {
	args, err := readConfig(config)
	if err != nil {
		return nil, err
	}
	capturing := module
	capturing.Read = func(ctx context.Context, p params) (_ *result, err error) {
		found, err = read(ctx, p)
		return nil, err
	}
	report, ok := capturing.Run(ctx, args, os.LookupEnv)
	for _, warning := range gjson.GetBytes(report, "warnings").Array() {
		fmt.Fprintln(warnings, warning)
	}
	if !ok {
		return nil, errors.New(gjson.GetBytes(report, "msg").Str)
	}
	return found, nil
}

// hostVariables replaces the variables whose text comes from tags.
type hostVariables struct {
	*variables
	ScalingGroup any              `json:"scaling_group"`
	Tags         map[string]any   `json:"ec2_tags"`
	OtherTags    []map[string]any `json:"ec2_other_tags,omitempty"`
}

// literalVariables returns the host's variables so that Ansible evaluates none of them.
// It trusts an inventory script's text, yet whoever may tag an instance writes that text.
func (h host) literalVariables() hostVariables {
	vars := hostVariables{
		variables:    &h.variables,
		ScalingGroup: literal(h.ScalingGroup),
		Tags:         make(map[string]any, len(h.Tags)),
	}
	for _, key := range slices.Sorted(maps.Keys(h.Tags)) {
		value := literal(h.Tags[key])
		// A key cannot be marked, though Ansible 2.9 evaluates it, and one that looks like a mark would replace the dictionary.
		if strings.Contains(key, "{") || strings.HasPrefix(key, "#jinja2") || strings.HasPrefix(key, "__ansible_") {
			vars.OtherTags = append(vars.OtherTags, map[string]any{"key": literal(key), "value": value})
		} else {
			vars.Tags[key] = value
		}
	}
	return vars
}

// literal marks text that Ansible could take for a template or, up to 2.18, for a Python literal.
func literal(text string) any {
	if strings.ContainsAny(text, "{}[#") {
		return map[string]string{"__ansible_unsafe": text}
	}
	return text
}
