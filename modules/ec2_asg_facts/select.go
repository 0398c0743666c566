package ec2asgfacts

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
)

// maxFilters keeps a request small, since AWS does not state how many it takes.
const maxFilters = 4

// selector decides which groups match. AWS only narrows the list beforehand.
type selector struct {
	name *regexp.Regexp
	tags map[string]string
}

func newSelector(name string, tags map[string]string) (selector, error) {
	if err := query.CheckPattern("name", name); err != nil {
		return selector{}, err
	}
	pattern, err := regexp.Compile("^" + name)
	return selector{name: pattern, tags: tags}, err
}

func (s selector) matches(g *types.AutoScalingGroup) bool {
	for key, value := range s.tags {
		if has, found := asgx.LookUpTag(g, key); !found || has != value {
			return false
		}
	}
	return s.name.MatchString(aws.ToString(g.AutoScalingGroupName))
}

// onlyName returns the one name that the pattern can match, or "": web$ gives web, and web gives none.
func (s selector) onlyName() string {
	tree, err := syntax.Parse(s.name.String(), syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return ""
	}
	parts := tree.Sub
	for len(parts) > 0 && parts[0].Op == syntax.OpBeginText {
		parts = parts[1:]
	}
	if len(parts) != 2 || parts[1].Op != syntax.OpEndText {
		return ""
	}
	text := parts[0]
	ignoresCase := text.Flags&syntax.FoldCase != 0
	if text.Op != syntax.OpLiteral || ignoresCase {
		return ""
	}
	return string(text.Rune)
}

// likelyName returns the name that the task probably means, or "". Playbooks
// often give a group's whole name as the pattern, as in web or shop.web.1.
func (s selector) likelyName() string {
	if name := s.onlyName(); name != "" {
		return name
	}
	text := strings.TrimSuffix(strings.TrimLeft(s.name.String(), "^"), "$")
	if strings.ContainsAny(text, `\+*?()|[]{}^$`) {
		return ""
	}
	return text
}

// narrowing returns what AWS can check of the selector: a name, or else some tags.
func (s selector) narrowing() (names []string, filters []types.Filter) {
	if name := s.onlyName(); name != "" {
		return []string{name}, nil
	}
	for _, key := range slices.Sorted(maps.Keys(s.tags)) {
		if key != "" && s.tags[key] != "" && len(filters) < maxFilters {
			filters = append(filters, types.Filter{Name: new("tag:" + key), Values: []string{s.tags[key]}})
		}
	}
	return nil, filters
}

func (s selector) find(ctx context.Context, client *autoscaling.Client) ([]types.AutoScalingGroup, error) {
	list := func(names []string, filters []types.Filter) ([]types.AutoScalingGroup, error) {
		input := &autoscaling.DescribeAutoScalingGroupsInput{
			AutoScalingGroupNames: names,
			Filters:               filters,
			MaxRecords:            new(int32(100)),
		}
		pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(client, input)
		return awsx.All(ctx, pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
			return slices.DeleteFunc(page.AutoScalingGroups, func(g types.AutoScalingGroup) bool { return !s.matches(&g) })
		})
	}
	names, filters := s.narrowing()
	groups, err := list(names, filters)
	if awsx.IsCode(err, "ValidationError") && len(names)+len(filters) > 0 {
		return list(nil, nil)
	}
	return groups, err
}

// compareNames orders names with their numbers compared by value. Playbooks take
// the first group as the outgoing one, so "compute 9" must precede "compute 10".
func compareNames(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		numberX := leadingDigits(x)
		numberY := leadingDigits(y)
		if numberX == "" || numberY == "" {
			if x == "" || y == "" || x[0] != y[0] {
				return strings.Compare(x, y)
			}
			x, y = x[1:], y[1:]
			continue
		}
		x, y = x[len(numberX):], y[len(numberY):]
		numberX, numberY = strings.TrimLeft(numberX, "0"), strings.TrimLeft(numberY, "0")
		if order := cmp.Or(len(numberX)-len(numberY), strings.Compare(numberX, numberY)); order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

func leadingDigits(s string) string { return s[:len(s)-len(strings.TrimLeft(s, "0123456789"))] }
