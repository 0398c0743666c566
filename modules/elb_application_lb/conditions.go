package elbapplicationlb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// condition is the one form of all the ways to write a condition.
type condition struct {
	Field   string
	Header  string
	Values  []string
	Regexes []string
}

// toConditions returns the conditions as the API takes them.
func toConditions(given []conditionOption) []types.RuleCondition {
	var conditions []types.RuleCondition
	for _, option := range given {
		conditions = append(conditions, option.condition())
	}
	return conditions
}

func (c conditionOption) condition() types.RuleCondition {
	out := types.RuleCondition{Field: &c.Field}
	switch {
	case c.Host == nil && c.Path == nil && len(c.Values) == 1 && (c.Field == "host-header" || c.Field == "path-pattern"):
		out.Values = c.Values // the short form takes only one value
	case c.Field == "host-header":
		host := cmp.Or(c.Host, &c.patterns)
		out.HostHeaderConfig = &types.HostHeaderConditionConfig{Values: host.Values, RegexValues: host.Regexes}
	case c.Field == "path-pattern":
		paths := cmp.Or(c.Path, &c.patterns)
		out.PathPatternConfig = &types.PathPatternConditionConfig{Values: paths.Values, RegexValues: paths.Regexes}
	case c.Field == "http-header" && c.Header != nil:
		out.HttpHeaderConfig = &types.HttpHeaderConditionConfig{HttpHeaderName: &c.Header.Name, Values: c.Header.Values, RegexValues: sets.Sorted(c.Header.Regexes, c.Regexes)}
	case c.Field == "http-request-method" && c.Method != nil:
		out.HttpRequestMethodConfig = &types.HttpRequestMethodConditionConfig{Values: c.Method.Values}
	case c.Field == "source-ip" && c.Source != nil:
		out.SourceIpConfig = &types.SourceIpConditionConfig{Values: c.Source.Values, IpAddressType: types.SourceIpAddressTypeEnum(c.Source.AddressType)}
	case c.Field == "query-string" && c.Query != nil:
		out.QueryStringConfig = &types.QueryStringConditionConfig{}
		for _, pair := range c.Query.Values {
			out.QueryStringConfig.Values = append(out.QueryStringConfig.Values, types.QueryStringKeyValuePair{Key: pair.Key, Value: pair.Value})
		}
	}
	return out
}

func normalConditions(conditions []types.RuleCondition) []condition {
	var normal []condition
	for _, c := range conditions {
		n := condition{Field: aws.ToString(c.Field)}
		var values, regexes []string
		switch {
		case c.HostHeaderConfig != nil:
			values, regexes = c.HostHeaderConfig.Values, c.HostHeaderConfig.RegexValues
		case c.PathPatternConfig != nil:
			values, regexes = c.PathPatternConfig.Values, c.PathPatternConfig.RegexValues
		case c.HttpHeaderConfig != nil:
			n.Header = aws.ToString(c.HttpHeaderConfig.HttpHeaderName)
			values, regexes = c.HttpHeaderConfig.Values, c.HttpHeaderConfig.RegexValues
		case c.HttpRequestMethodConfig != nil:
			values = c.HttpRequestMethodConfig.Values
		case c.SourceIpConfig != nil:
			values = c.SourceIpConfig.Values
		case c.QueryStringConfig != nil:
			for _, pair := range c.QueryStringConfig.Values {
				values = append(values, aws.ToString(pair.Key)+"="+aws.ToString(pair.Value))
			}
		}
		n.Values = sets.Sorted(values, c.Values)
		n.Regexes = sets.Sorted(regexes, c.RegexValues)
		normal = append(normal, n)
	}
	sorting.SortFunc(normal, func(a, b condition) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Header, b.Header), slices.Compare(a.Values, b.Values), slices.Compare(a.Regexes, b.Regexes))
	})
	return normal
}

// covers reports whether every request that meets narrow surely meets wide.
func covers(wide, narrow []condition) bool {
	for _, w := range wide {
		implies := func(n condition) bool {
			return n.Field == w.Field && n.Header == w.Header && sets.Without(n.Values, w.Values) == nil && sets.Without(n.Regexes, w.Regexes) == nil
		}
		if !slices.ContainsFunc(narrow, implies) {
			return false
		}
	}
	return true
}

// mayOverlap reports whether one request could meet both. In doubt it says yes.
func mayOverlap(a, b []condition) bool {
	for _, x := range a {
		if slices.ContainsFunc(b, x.excludes) {
			return false
		}
	}
	return true
}

func (c condition) excludes(other condition) bool {
	// A request has one host, path and method, but can repeat a header or a query parameter.
	single := c.Field == "host-header" || c.Field == "path-pattern" || c.Field == "http-request-method"
	if !single || c.Field != other.Field || len(c.Regexes)+len(other.Regexes) > 0 {
		return false
	}
	for _, a := range c.Values {
		for _, b := range other.Values {
			if patternsMayOverlap(strings.ToLower(a), strings.ToLower(b)) {
				return false
			}
		}
	}
	return true
}

// patternsMayOverlap compares the text before the first wildcard and after the last.
func patternsMayOverlap(a, b string) bool {
	const wildcards = `*?\`
	if !strings.ContainsAny(a+b, wildcards) {
		return a == b
	}
	ends := func(pattern string) (head, tail string) {
		first := strings.IndexAny(pattern, wildcards)
		if first < 0 {
			return pattern, pattern
		}
		return pattern[:first], pattern[strings.LastIndexAny(pattern, wildcards)+1:]
	}
	headA, tailA := ends(a)
	headB, tailB := ends(b)
	headsFit := strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)
	tailsFit := strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA)
	return headsFit && tailsFit
}
