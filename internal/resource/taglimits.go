package resource

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	mostTags     = 50
	longestName  = 128
	longestValue = 256
)

// IsReservedTag reports whether a tag is one that only AWS can set or remove.
func IsReservedTag(name string) bool { return strings.HasPrefix(strings.ToLower(name), "aws:") }

// CheckTags refuses tags that AWS would, so that a task fails before its first write.
func CheckTags(option string, tags map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		switch {
		case strings.TrimSpace(name) == "" || IsReservedTag(name):
			return fmt.Errorf("%s: a name cannot be empty or start with aws:, as %q does", option, name)
		case utf8.RuneCountInString(name) > longestName:
			return fmt.Errorf("%s: the name %q has more than %d characters", option, name, longestName)
		case utf8.RuneCountInString(tags[name]) > longestValue:
			return fmt.Errorf("%s: the value of %q has more than %d characters", option, name, longestValue)
		}
	}
	return CheckTagCount(option, tags)
}

// CheckTagCount refuses more tags than one resource can hold. Reserved ones do not count.
func CheckTagCount(option string, tags map[string]string) error {
	count := 0
	for name := range tags {
		if !IsReservedTag(name) {
			count++
		}
	}
	if count > mostTags {
		return fmt.Errorf("%s: that makes %d tags, and AWS allows %d", option, count, mostTags)
	}
	return nil
}
