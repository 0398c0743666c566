package ansiblemodtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// mispredictions compares check mode's diff with a fresh read made after the run.
//
// A list that no read shows, such as replaced_instances, says what was done and
// not what is there. The run's result must confirm it, under the same key.
func mispredictions(diff, fresh, result gjson.Result) []string {
	predicted := diff.Get("after")
	if !predicted.IsObject() || !fresh.IsObject() {
		return differences("after", predicted, fresh)
	}
	before := diff.Get("before").Map()
	want := predicted.Map()
	got := fresh.Map()
	reported := result.Map()
	for key, list := range want {
		neverRead := !before[key].Exists() && !got[key].Exists()
		confirmed := reported[key].IsArray() && slices.Equal(sortedItems(list), sortedItems(reported[key]))
		if neverRead && list.IsArray() && confirmed {
			delete(want, key)
		}
	}
	return memberDifferences("after", want, got)
}

func sortedItems(list gjson.Result) (items []string) {
	for _, item := range list.Array() {
		items = append(items, item.Raw)
	}
	slices.Sort(items)
	return items
}

func differences(path string, want, got gjson.Result) []string {
	switch {
	case want.Raw == got.Raw:
		return nil
	case strings.HasPrefix(want.Str, ansiblemod.Masked) && strings.HasPrefix(got.Str, ansiblemod.Masked):
		return nil // a diff may add a remark to a secret, such as "(changed)"
	case want.IsObject() && got.IsObject():
		return memberDifferences(path, want.Map(), got.Map())
	}
	return []string{fmt.Sprintf("%s: predicted %s, read %s", path, show(want), show(got))}
}

func memberDifferences(path string, want, got map[string]gjson.Result) (found []string) {
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		found = append(found, differences(path+"."+key, want[key], got[key])...)
	}
	return found
}

func show(value gjson.Result) string {
	if !value.Exists() {
		return "nothing"
	}
	return value.Raw
}
