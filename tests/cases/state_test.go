package cases

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// finalState lets the account settle, and returns what can then be seen of it, one value a line:
// the result of the task, which must have nothing left to do, and what every read-only module lists.
func (w *world) finalState() []string {
	w.t.Helper()
	time.Sleep(settleTime)
	again := w.run()
	if again.Get("changed").Bool() {
		w.t.Fatalf("the task still had work to do: %s", again.Get("steps"))
	}
	state := flatten("task", again)
	for _, module := range readOnlyModules() {
		// One that needs an option fails, and in the same way each time.
		listed := ansiblemodtest.Run(w.t.Context(), w.t, w.account.Bind(module), nil)
		state = append(state, flatten(module.Names().Name, listed)...)
	}
	return state
}

var readOnlyModules = sync.OnceValue(func() []ansiblemod.Program {
	return slices.DeleteFunc(slices.Clone(modules.All), func(module ansiblemod.Program) bool {
		description, _ := module.Describe() // readCases reports the error
		return description.Writes
	})
})

// accidental matches what two right runs need not share.
var accidental = regexp.MustCompile(strings.Join([]string{
	`\d{4}-\d\d-\d\d[T ][\d:.]+`,         // a time
	`198\.18\.\d+\.\d+`,                  // an instance's address
	`[0-9a-fA-F]{8,}(-[0-9a-f]{4}){0,3}`, // an id, or its random part
}, "|"))

// flatten gives lines such as "task.tags[].key = role". They do not say where in a list an item is.
func flatten(path string, value gjson.Result) []string {
	var lines []string
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			lines = append(lines, flatten(path+"[]", item)...)
		}
	case value.IsObject():
		for key, item := range value.ForEach {
			lines = append(lines, flatten(path+"."+key.Str, item)...)
		}
	default:
		lines = append(lines, accidental.ReplaceAllString(path+" = "+value.String(), "*"))
	}
	return lines
}

// wantState checks that the account ends as it does after an undisturbed run.
func (w *world) wantState(undisturbed []string) {
	w.t.Helper()
	surplus := map[string]int{}
	for _, line := range w.finalState() {
		surplus[line]++
	}
	for _, line := range undisturbed {
		surplus[line]--
	}
	var differences []string
	for line, count := range surplus {
		if count > 0 {
			differences = append(differences, line+" (extra)")
		} else if count < 0 {
			differences = append(differences, line+" (missing)")
		}
	}
	if len(differences) > 0 {
		slices.Sort(differences)
		w.t.Errorf("the account differs from that of an undisturbed run:\n%s", strings.Join(differences, "\n"))
	}
}
