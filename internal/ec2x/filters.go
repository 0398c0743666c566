// Package ec2x is what the modules that call EC2 share: filters, tags and listing.
package ec2x

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Filters is a filters option: each name has one value, or a list of which any may match.
type Filters map[string]any

// Filter builds one of EC2's filters.
func Filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// List returns the filters in the API's form, sorted by name.
func (f Filters) List() ([]types.Filter, error) {
	var list []types.Filter
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("filters holds a filter with no name, whose value is %q", ansiblemod.Text(f[name]))
		}
		filter := Filter(name)
		for _, value := range query.Values(f[name]) {
			switch value := value.(type) {
			case nil:
				return nil, fmt.Errorf("the filter %q has no value: give it one, or leave it out", name)
			case []any, map[string]any:
				return nil, fmt.Errorf("the filter %q must be one value or a flat list of values", name)
			case bool:
				filter.Values = append(filter.Values, strconv.FormatBool(value))
			default:
				filter.Values = append(filter.Values, ansiblemod.Text(value))
			}
		}
		list = append(list, filter)
	}
	return list, nil
}

// Dashed lets _ stand for - in names. A tag's name stays as it is.
func (f Filters) Dashed() (Filters, error) {
	dashed := Filters{}
	for name, value := range f {
		if !strings.HasPrefix(name, "tag:") {
			name = strings.ReplaceAll(name, "_", "-")
		}
		if _, taken := dashed[name]; taken {
			return nil, fmt.Errorf("the filter %q is given twice, in two spellings", name)
		}
		dashed[name] = value
	}
	return dashed, nil
}

// Tags turns EC2's list of tags into a dictionary.
func Tags(tags []types.Tag) map[string]string {
	dict := make(map[string]string, len(tags))
	for _, tag := range tags {
		dict[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return dict
}

// TagList turns a dictionary into EC2's list of tags.
func TagList(tags map[string]string) []types.Tag {
	return resource.TagList(tags, func(name, value *string) types.Tag { return types.Tag{Key: name, Value: value} })
}
