package cases

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// settleTime is long enough for instances to boot or drain, and for the lease of a killed run to end.
const settleTime = 20 * time.Minute

// world is an account in which a case's given tasks have run.
type world struct {
	t       *testing.T
	account *awstest.Account
	// variables are what placeholders can name: the prepared ids and the registered results.
	variables map[string]any
	// module and args are the task under test.
	module ansiblemodtest.Module
	args   ansiblemodtest.Args
}

// inWorld runs a test in a new account, on the fake clock.
func inWorld(t *testing.T, c testCase, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, account: allfakes.New()}
		w.variables = awstest.Copy[map[string]any](ec2fake.Of(w.account).Seed())
		for _, task := range c.Given {
			w.runGiven(task)
		}
		w.account.Calls = nil
		w.module = w.account.Bind(c.module)
		w.args = w.fillArgs(c.Args)
		test(w)
	})
}

func (w *world) runGiven(task map[string]any) {
	w.t.Helper()
	for name, args := range task {
		if name == "register" {
			continue
		}
		result := ansiblemodtest.OK(w.t, w.account.Bind(moduleNamed(w.t, name)), w.fillArgs(args))
		if variable, ok := task["register"].(string); ok {
			w.variables[variable] = json.RawMessage(result.Raw)
		}
	}
}

// run runs the task under test, and stops the test if it fails.
func (w *world) run() gjson.Result {
	w.t.Helper()
	return ansiblemodtest.OK(w.t, w.module, w.args)
}

var placeholder = regexp.MustCompile(`\{\{ *(.*?) *\}\}`)

func (w *world) fillArgs(args any) ansiblemodtest.Args {
	w.t.Helper()
	filled, ok := w.fill(args).(map[string]any)
	if !ok {
		w.t.Fatalf("a task's options must be a dictionary, not %v", args)
	}
	return filled
}

// fill returns a copy of a value with its placeholders replaced.
func (w *world) fill(value any) any {
	switch value := value.(type) {
	case map[string]any:
		filled := map[string]any{}
		for key, item := range value {
			filled[key] = w.fill(item)
		}
		return filled
	case []any:
		filled := []any{}
		for _, item := range value {
			filled = append(filled, w.fill(item))
		}
		return filled
	case string:
		if value != "" && placeholder.FindString(value) == value {
			return w.lookUp(value).Value() // alone in its string, it keeps its type
		}
		return placeholder.ReplaceAllStringFunc(value, func(found string) string { return w.lookUp(found).String() })
	}
	return value
}

func (w *world) lookUp(found string) gjson.Result {
	path := placeholder.FindStringSubmatch(found)[1]
	value := at(w.asJSON(w.variables), path)
	if !value.Exists() {
		w.t.Fatalf("%s is not defined", found)
	}
	return value
}

// at reads a path in Ansible's form, such as subnets[0].id.
func at(value gjson.Result, path string) gjson.Result {
	return value.Get(strings.NewReplacer("[", ".", "]", "").Replace(path))
}

func (w *world) asJSON(value any) gjson.Result {
	text, err := json.Marshal(value)
	if err != nil {
		w.t.Fatal(err)
	}
	return gjson.ParseBytes(text)
}
