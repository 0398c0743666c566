package resource

import (
	"maps"
	"slices"
	"strings"
)

// The value of a tag is text, except on an Auto Scaling group, where it also says whether instances get the tag.

// WantTags returns the tags that a resource should have. With given nil, those are
// the ones it has. With purge, the ones that are not given go, except AWS's own.
func WantTags[Value any](have, given map[string]Value, purge bool) map[string]Value {
	want := map[string]Value{}
	for name, value := range have {
		if given == nil || !purge || IsReservedTag(name) {
			want[name] = value
		}
	}
	maps.Copy(want, given)
	return want
}

// WantTagsIgnoringCase is [WantTags] for a resource on which Team and team are
// one tag, as on an IAM role. The given spelling replaces the stored one.
func WantTagsIgnoringCase(have, given map[string]string, purge bool) map[string]string {
	others := maps.Clone(have)
	for name := range given {
		maps.DeleteFunc(others, func(stored, _ string) bool { return strings.EqualFold(stored, name) })
	}
	return WantTags(others, given, purge)
}

// DiffTags returns the tags to write, and the sorted names of those to remove.
func DiffTags[Value comparable](have, want map[string]Value) (set map[string]Value, remove []string) {
	set = map[string]Value{}
	for name, value := range want {
		old, exists := have[name]
		if !exists || old != value {
			set[name] = value
		}
	}
	for name := range have {
		if _, wanted := want[name]; !wanted {
			remove = append(remove, name)
		}
	}
	slices.Sort(remove)
	return set, remove
}

// TagList turns tags into the list that a service's API takes, sorted by name.
func TagList[Tag any](tags map[string]string, makeTag func(name, value *string) Tag) []Tag {
	var list []Tag
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, makeTag(&name, new(tags[name])))
	}
	return list
}
